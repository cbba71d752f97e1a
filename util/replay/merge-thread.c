// SPDX-License-Identifier: GPL-2.0-or-later
#include "replay/merge-thread.h"

#include <errno.h>
#include <unistd.h>

/* Once for a batch, since the consumer reads what lies beside the recording's totals. */
static void advance_over(struct recording *recording, const struct record *records, size_t count)
{
	uintptr_t lowest = UINTPTR_MAX, highest = 0;
	u64 bytes = 0;

	for (size_t i = 0; i < count; i++) {
		lowest = min(lowest, (uintptr_t)records[i].body.next);
		highest = max(highest, (uintptr_t)records[i].body.next);
		bytes += sizeof(struct perf_event_header) + records[i].body.left;
	}
	if (count)
		recording__advance_within(recording, lowest, highest, bytes);
}

static void fill_batches(void *context)
{
	struct merge_thread *thread = context;
	/* Its own copy, which shares no cache line with what the consumer writes. */
	struct merge merge = *thread->merge;

	for (size_t serial = 0, count = MERGE_BATCH_SIZE; count == MERGE_BATCH_SIZE; serial++) {
		struct record_batch *batch = &thread->batches[serial % MERGE_BATCHES];

		TEMP_FAILURE_RETRY(sem_wait(&thread->emptied));
		if (__atomic_load_n(&thread->is_cancelled, __ATOMIC_RELAXED))
			break;
		for (count = 0;
		     count < MERGE_BATCH_SIZE && merge__next(&merge, &batch->records[count]);
		     count++)
			;
		batch->count = count;
		sem_post(&thread->filled);
		advance_over(thread->recording, batch->records, count);
	}
	*thread->merge = merge;
	recording__drop_pages(thread->recording);
}

bool merge_thread__start(struct merge_thread *thread, struct merge *merge,
			 struct recording *recording)
{
	if (recording->total_count < MERGE_BATCH_SIZE || pool__cpu_count() < 2)
		return false;
	thread->pool.avoids_caller = true;
	thread->merge = merge;
	thread->recording = recording;
	recording->is_read_behind = true;
	thread->batches = xreallocarray(NULL, MERGE_BATCHES, sizeof(*thread->batches));
	sem_init(&thread->filled, 0, 0);
	sem_init(&thread->emptied, 0, MERGE_BATCHES);
	return pool__try_add(&thread->pool, fill_batches, thread);
}

const struct record_batch *merge_thread__next(struct merge_thread *thread)
{
	if (thread->taken) {
		if (thread->batches[(thread->taken - 1) % MERGE_BATCHES].count < MERGE_BATCH_SIZE)
			return NULL;
		/* Waking a thread is dear, so it gets half of the ring at once. */
		for (int i = 0; !(thread->taken % (MERGE_BATCHES / 2)) && i < MERGE_BATCHES / 2;
		     i++)
			sem_post(&thread->emptied);
	}
	TEMP_FAILURE_RETRY(sem_wait(&thread->filled));
	return &thread->batches[thread->taken++ % MERGE_BATCHES];
}

void merge_thread__stop(struct merge_thread *thread)
{
	if (!thread->batches)
		return;
	__atomic_store_n(&thread->is_cancelled, true, __ATOMIC_RELAXED);
	sem_post(&thread->emptied);
	pool__close(&thread->pool);
	free(take(thread->batches));
}
