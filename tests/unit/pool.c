// SPDX-License-Identifier: GPL-2.0-or-later
/* The thread pool. */
#include "unit.h"

#include <semaphore.h>
#include <signal.h>

#include "base/pool.h"

#define JOBS 1000

struct numbered_job {
	int *next, position;
};

static void take_position(void *context)
{
	struct numbered_job *job = context;

	job->position = (*job->next)++;
}

static void increment(void *count)
{
	__atomic_fetch_add((int *)count, 1, __ATOMIC_RELAXED);
}

TEST(one_thread_runs_jobs_in_order)
{
	struct numbered_job jobs[JOBS];
	AUTO_POOL struct pool pool = {};
	int next = 0;

	for (int i = 0; i < JOBS; i++) {
		jobs[i] = (struct numbered_job){ &next, -1 };
		pool__add(&pool, take_position, &jobs[i]);
	}
	pool__wait(&pool);
	for (int i = 0; i < JOBS; i++)
		assert_int_equal(jobs[i].position, i);
}

static void wait_at_barrier(void *barrier)
{
	pthread_barrier_wait(barrier);
}

TEST(jobs_run_side_by_side_up_to_the_limit)
{
	AUTO_POOL struct pool pool = { .max_threads = 3 };
	pthread_barrier_t barrier;
	int count = 0;

	pthread_barrier_init(&barrier, NULL, 4);
	for (int i = 0; i < 3; i++)
		pool__add(&pool, wait_at_barrier, &barrier);
	pool__add(&pool, increment, &count);
	assert_int_equal(pool.threads.len, 3);
	pthread_barrier_wait(&barrier);
	pool__wait(&pool);
	assert_int_equal(count, 1);
	pthread_barrier_destroy(&barrier);
}

TEST(closing_finishes_the_jobs_and_allows_more)
{
	struct pool pool = { .max_threads = 4 };
	int count = 0;

	for (int round = 1; round <= 2; round++) {
		for (int i = 0; i < JOBS; i++)
			pool__add(&pool, increment, &count);
		pool__close(&pool);
		assert_int_equal(count, round * JOBS);
	}
}

struct blocked_job {
	sem_t has_started, may_end;
};

static void block(void *context)
{
	struct blocked_job *job = context;

	sem_post(&job->has_started);
	sem_wait(&job->may_end);
}

TEST(cancelling_drops_the_jobs_that_have_not_started)
{
	AUTO_POOL struct pool pool = {};
	struct blocked_job job;
	int dropped = 0, later = 0;

	sem_init(&job.has_started, 0, 0);
	sem_init(&job.may_end, 0, 0);
	pool__add(&pool, block, &job);
	pool__add(&pool, increment, &dropped);
	sem_wait(&job.has_started);
	pool__cancel(&pool);
	pool__add(&pool, increment, &later);
	sem_post(&job.may_end);
	pool__wait(&pool);
	assert_int_equal(dropped, 0);
	assert_int_equal(later, 1);
}

static void read_signal_mask(void *mask)
{
	pthread_sigmask(SIG_BLOCK, NULL, mask);
}

TEST(a_thread_has_the_signal_mask_of_whoever_added_its_job)
{
	AUTO_POOL struct pool pool = {};
	sigset_t blocked, before, seen;

	sigemptyset(&blocked);
	sigaddset(&blocked, SIGUSR1);
	pthread_sigmask(SIG_SETMASK, &blocked, &before);
	assert_true(pool__try_add(&pool, read_signal_mask, &seen));
	pthread_sigmask(SIG_SETMASK, &before, NULL);
	pool__wait(&pool);
	assert_true(sigismember(&seen, SIGUSR1));
	assert_false(sigismember(&seen, SIGUSR2));
}

static void increment_at(void *counts, size_t index)
{
	increment((int *)counts + index);
}

TEST(for_each_visits_every_index_once)
{
	for (size_t threads = 1; threads <= 4; threads++) {
		int counts[JOBS + 1] = {};

		pool__for_each(0, threads, increment_at, counts);
		pool__for_each(JOBS, threads, increment_at, counts);
		for (int i = 0; i <= JOBS; i++)
			assert_int_equal(counts[i], i < JOBS);
	}
}

RUN_TESTS(T(one_thread_runs_jobs_in_order), T(jobs_run_side_by_side_up_to_the_limit),
	  T(closing_finishes_the_jobs_and_allows_more),
	  T(cancelling_drops_the_jobs_that_have_not_started),
	  T(a_thread_has_the_signal_mask_of_whoever_added_its_job),
	  T(for_each_visits_every_index_once))
