/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * Replays the samples of a recording on every CPU, for a consumer that can be forked. The caller
 * applies the records of a window to the machine, and the workers then take its chunks, during
 * which nothing changes the machine. The caller first fills as much of the next window as that
 * allows, and then is one of them. It starts zeroed except for its first group of members, and must
 * not move.
 */
#pragma once

#include "replay/delivery.h"
#include "replay/sample-window.h"

struct replay_workers {
	struct session *session;
	const struct delivery *model; /* the caller's own */

	struct sample_window window, running; /* the one being filled, and the one before */
	bool is_running;
	VEC(struct replay_worker *) all;
	struct pool pool;
	u64 chunks_before;					/* in the earlier windows */
	size_t next_chunk __attribute__((aligned(CACHE_LINE))); /* of the running window */
};

/* False if something in the recording or the options needs each sample to follow the last. */
bool replay_workers__can_replay(const struct session *session, const struct consumer *consumer);

/* Of several errors, the next three return that of the earliest sample. Nothing runs after one. */

/* Takes the sample that the merge has just given, and perhaps some that follow. */
struct error *replay_workers__add(struct replay_workers *workers, struct merge *merge,
				  const struct record *record);
/* Call it before the machine is changed. */
struct error *replay_workers__wait(struct replay_workers *workers);
/* Replays all that has been added. Call it before the machine is retired, or a record unmapped. */
struct error *replay_workers__flush(struct replay_workers *workers);
/* Hands the results to the session and the consumer, and frees the rest. */
void replay_workers__join(struct replay_workers *workers);
