/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * What this machine lacks to read a recording in full, by binary, and how many samples each gap
 * touches. It starts zeroed but for its first member, and owns the rest.
 */
#pragma once

#include "replay/session.h"

/* In the order in which --require takes them in. */
enum gap {
	GAP_FILE,
	GAP_SYMBOLS,
	GAP_DEBUG,
	GAP_COUNT
};

/* A sample counts once for a binary, wherever in its stack that is. */
struct sample_count {
	u64 samples;
	u64 last; /* the number of the last sample that was counted */
};

struct checked_binary {
	const struct dso *dso;
	struct sample_count all, lacking[GAP_COUNT];
};

struct check {
	struct session *session;

	VEC(struct checked_binary) binaries; /* the most sampled first */
	u64 samples;
	u64 outside;				/* of them, in no binary at all */
	struct sample_count lacking[GAP_COUNT]; /* this, or an earlier kind */

	struct intern_table names; /* of ->binaries, while they are counted */
	u32_vec by_dso;		   /* an index into ->binaries, plus one */
	VEC(u8) by_location;	   /* a bit for each gap, and some more */
};

#define AUTO_CHECK GUARD(check__free)

/* Replays the session. Its filter may choose binaries. */
struct error *check__run(struct check *check);
void check__free(struct check *check);
