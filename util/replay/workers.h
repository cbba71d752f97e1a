/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * Replays the samples of a recording on every CPU, for a consumer that can be forked. The caller
 * applies the records of a window to the machine, and the workers then take its chunks, during
 * which nothing changes the machine. The caller's thread is one of them. It starts zeroed except
 * for its first group of members, and must not move.
 */
#pragma once

#include "replay/delivery.h"
#include "replay/sample-window.h"

struct workers {
	struct session *session;
	const struct delivery *model; /* the caller's own */

	struct sample_window window;
	VEC(struct worker *) all;
	struct pool pool;
	size_t next_chunk; /* of the window */
	u64 chunks_before; /* in the earlier windows */
};

/* False if something in the recording or the options needs each sample to follow the last. */
bool workers__can_replay(const struct session *session, const struct consumer *consumer);
/* Replays the window, and empties it. Of several errors it returns that of the earliest sample. */
struct error *workers__run(struct workers *workers);
/* Hands the results to the session and the consumer, and frees the rest. */
void workers__join(struct workers *workers);
