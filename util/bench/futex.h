/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Threads that look up, lock, wake and requeue futexes. */
#pragma once

#include "base/error.h"
#include "bench/futex-call.h"
#include "bench/result.h"

struct futex_bench {
	u64 threads;
	u64 runtime; /* of hash and lock-pi, in nanoseconds */
	u64 futexes; /* of each thread of hash */
	u64 at_once; /* how many threads one call wakes or requeues */
	u64 wakers;  /* of wake-parallel */
	u64 buckets; /* of the process's own hash table, if ->has_buckets; 0 for the global one */
	bool has_buckets;
	bool is_shared;	 /* the kernel is not told that the futexes are private to the process */
	bool own_locks;	 /* each thread of lock-pi has one */
	bool requeue_pi; /* ->target inherits priorities */
	bool locks_memory;
	bool is_silent; /* the figures of single threads and runs are not printed */

	u32 word, target; /* the futex that threads wait on, and the one that they are moved to */
};

static inline int futex_bench__operation(const struct futex_bench *bench, int operation)
{
	return bench->is_shared ? operation : operation | FUTEX_PRIVATE_FLAG;
}

static inline const char *futex_bench__scope(const struct futex_bench *bench)
{
	return bench->is_shared ? "shared" : "private";
}

/* Once, before the runs: locks the memory and sizes the hash table, if that is wanted. */
struct error *futex_bench__prepare(const struct futex_bench *bench);
/* Of the process's own hash table: 0 if it has none, and -1 if no process can have one. */
int futex_bench__count_buckets(void);

/* These take a struct futex_bench. The first two count operations for a time. */
struct error *futex_bench__hash(void *bench, struct bench_result *result);
struct error *futex_bench__lock_pi(void *bench, struct bench_result *result);
/* These time the calls that it takes to reach all threads, once those are asleep. */
struct error *futex_bench__wake(void *bench, struct bench_result *result);
struct error *futex_bench__wake_parallel(void *bench, struct bench_result *result);
struct error *futex_bench__requeue(void *bench, struct bench_result *result);
