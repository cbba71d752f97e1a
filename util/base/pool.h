/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * A thread pool, which is the only way that threads are run. Jobs start in the order in which they
 * were added, so a pool of one thread is a serial queue. A thread is created when a job needs it,
 * with the signal mask of whoever added that job. The pool starts zeroed but for the members above
 * the gap, and must not move while it has threads.
 */
#pragma once

#include <pthread.h>

#include "base/vec.h"

struct pool_job {
	void (*run)(void *context);
	void *context;
};

struct pool {
	size_t max_threads; /* 0 means one */
	/* Starts its threads on another CPU than their creator's, which a VM's kernel is slow to
	 * do. */
	bool avoids_caller;
	bool blocks_signals; /* its threads take none, whatever their creator's mask */

	pthread_mutex_t lock;
	pthread_cond_t has_work, is_done;
	VEC(pthread_t) threads;
	VEC(struct pool_job) queue;
	size_t next, running; /* the first job that has not started, and how many are running */
	bool is_closing;
};

#define AUTO_POOL GUARD(pool__close)

/* Returns false, with errno set and the job not run, if the pool has no thread and can get none. */
bool pool__try_add(struct pool *pool, void (*run)(void *context), void *context) MUST_CHECK;
/* The same, but in that case the caller runs the job at once. */
void pool__add(struct pool *pool, void (*run)(void *context), void *context);
/* Waits until all jobs have finished. */
void pool__wait(struct pool *pool);
/* Drops the jobs that have not started. */
void pool__cancel(struct pool *pool);
/* Waits, and ends the threads. The pool can then be used again. */
void pool__close(struct pool *pool);

void mutex__wait(pthread_mutex_t *mutex);

/* For a lock that is mostly held for less time than it takes to wake a thread: it spins first. */
static inline void mutex__lock(pthread_mutex_t *mutex)
{
	if (unlikely(pthread_mutex_trylock(mutex)))
		mutex__wait(mutex);
}

/* How many CPUs this thread may run on. */
size_t pool__cpu_count(void);
/* Calls @run for each index below @count, on at most @threads threads and one for each CPU. */
void pool__for_each(size_t count, size_t threads, void (*run)(void *context, size_t index),
		    void *context);
