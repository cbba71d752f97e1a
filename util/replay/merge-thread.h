/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * Runs a merge on a second thread, which also takes the page faults of the file, and hands its
 * records over in batches. It starts zeroed. Until it is stopped, the merge and the recording's
 * progress belong to that thread.
 */
#pragma once

#include <semaphore.h>

#include "base/pool.h"
#include "data/recording.h"

#define MERGE_BATCH_SIZE 4096
#define MERGE_BATCHES 8

struct record_batch {
	size_t count; /* it is full unless it is the last */
	struct record records[MERGE_BATCH_SIZE];
};

struct merge_thread {
	struct merge *merge;
	struct recording *recording;
	struct record_batch *batches; /* a ring */
	sem_t filled, emptied;
	size_t taken;
	bool is_cancelled;
	struct pool pool;
};

#define AUTO_MERGE_THREAD GUARD(merge_thread__stop)

/* Returns false if a thread would not pay or cannot be had. The merge is then untouched. */
bool merge_thread__start(struct merge_thread *thread, struct merge *merge,
			 struct recording *recording);
/* It holds until the next call. NULL after the last. */
const struct record_batch *merge_thread__next(struct merge_thread *thread);
void merge_thread__stop(struct merge_thread *thread);
