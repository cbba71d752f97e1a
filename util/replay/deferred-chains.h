/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * Joins deferred call chains to their samples. Such a sample has a cookie in place of its user
 * frames, which come in a record of their own when the thread next leaves the kernel.
 *
 * Samples are not held back, since consumers need them in order. A second merge runs a fixed number
 * of chains ahead of the reader. The few chains that come later than that, as after a long sleep,
 * are found by one pass beforehand. It starts zeroed, and borrows the recording.
 */
#pragma once

#include "data/recording.h"
#include "data/sample.h"

struct deferred_chain {
	u64 cookie;
	struct cursor frames;
	s32 tid;       /* -1 if it was not recorded */
	u64 exec_time; /* of an exec since the thread's last chain, or 0 */
};

/* A pass over the chains of a recording. */
struct chain_reader {
	struct merge merge;
	struct hashmap exec_times; /* by tid */
	u64 count;
};

struct deferred_chains {
	bool is_active;
	struct chain_reader ahead;
	VEC(struct deferred_chain) near, far; /* the first is a ring */
	struct hashmap near_index, far_index; /* by cookie, plus one */
	struct buf joined;
	u64 samples, incomplete; /* that have a cookie, and whose user frames are missing */
	bool has_warned;
};

bool recording__has_deferred_chains(const struct recording *recording);

/* Call it before each pass. A recording that has deferred chains must have been read to its end. */
void deferred_chains__start(struct deferred_chains *chains, struct recording *recording);
/* Call it for each RECORD_CALLCHAIN_DEFERRED that the pass comes to. */
void deferred_chains__advance(struct deferred_chains *chains);
/* If the sample has a cookie, gives it a call chain without one, valid until the next call. */
bool deferred_chains__join(struct deferred_chains *chains, struct sample *sample);
/* Warns, once, of the samples whose user frames were not found. */
void deferred_chains__warn(struct deferred_chains *chains, const struct recording *recording);
void deferred_chains__free(struct deferred_chains *chains);
