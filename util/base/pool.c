// SPDX-License-Identifier: GPL-2.0-or-later
#include "base/pool.h"

#include <errno.h>
#include <sched.h>
#include <signal.h>

#include "base/clock.h"

#define SPIN_NS 20000

static size_t unfinished(const struct pool *pool)
{
	return pool->queue.len - pool->next + pool->running;
}

/* The lock is held before and after. */
static void run_next_job(struct pool *pool)
{
	struct pool_job job = pool->queue.items[pool->next++];

	if (pool->next == pool->queue.len)
		pool->next = pool->queue.len = 0;
	pool->running++;
	pthread_mutex_unlock(&pool->lock);
	job.run(job.context);
	pthread_mutex_lock(&pool->lock);
	pool->running--;
	if (!unfinished(pool))
		pthread_cond_broadcast(&pool->is_done);
}

static void *worker(void *shared)
{
	struct pool *pool = shared;

	pthread_mutex_lock(&pool->lock);
	while (pool->queue.len || !pool->is_closing) {
		if (pool->queue.len)
			run_next_job(pool);
		else
			pthread_cond_wait(&pool->has_work, &pool->lock);
	}
	pthread_mutex_unlock(&pool->lock);
	return NULL;
}

static void move_elsewhere(pthread_t thread)
{
	int own = sched_getcpu();
	cpu_set_t cpus;

	if (own < 0 || sched_getaffinity(0, sizeof(cpus), &cpus))
		return;
	CPU_CLR(own, &cpus);
	pthread_setaffinity_np(thread, sizeof(cpus), &cpus);
	CPU_SET(own, &cpus);
	pthread_setaffinity_np(thread, sizeof(cpus), &cpus);
}

static int start_thread(struct pool *pool, pthread_t *thread)
{
	sigset_t blocked, before;

	(pool->blocks_signals ? sigfillset : sigemptyset)(&blocked);
	pthread_sigmask(SIG_BLOCK, &blocked, &before);

	int code = pthread_create(thread, NULL, worker, pool);

	pthread_sigmask(SIG_SETMASK, &before, NULL);
	return code;
}

bool pool__try_add(struct pool *pool, void (*run)(void *context), void *context)
{
	pthread_t thread;

	pthread_mutex_lock(&pool->lock);
	if (pool->threads.len <= unfinished(pool) && pool->threads.len < (pool->max_threads ?: 1) &&
	    !(errno = start_thread(pool, &thread))) {
		vec__push(&pool->threads, thread);
		if (pool->avoids_caller)
			move_elsewhere(thread);
	}

	bool has_thread = pool->threads.len;

	if (has_thread)
		vec__push(&pool->queue, { run, context });
	pthread_mutex_unlock(&pool->lock);
	pthread_cond_signal(&pool->has_work);
	return has_thread;
}

void pool__add(struct pool *pool, void (*run)(void *context), void *context)
{
	if (!pool__try_add(pool, run, context))
		run(context);
}

void pool__wait(struct pool *pool)
{
	pthread_mutex_lock(&pool->lock);
	while (unfinished(pool))
		pthread_cond_wait(&pool->is_done, &pool->lock);
	pthread_mutex_unlock(&pool->lock);
}

void pool__cancel(struct pool *pool)
{
	pthread_mutex_lock(&pool->lock);
	pool->next = pool->queue.len = 0;
	pthread_mutex_unlock(&pool->lock);
	pthread_cond_broadcast(&pool->is_done);
}

void pool__close(struct pool *pool)
{
	pthread_mutex_lock(&pool->lock);
	pool->is_closing = true;
	pthread_mutex_unlock(&pool->lock);
	pthread_cond_broadcast(&pool->has_work);
	vec__for_each(thread, &pool->threads)
		pthread_join(*thread, NULL);
	vec__free(&pool->threads);
	vec__free(&pool->queue);
	pool->is_closing = false;
}

void mutex__wait(pthread_mutex_t *mutex)
{
	u64 start = clock__now();

	/* Reading the clock is also the pause between two tries. */
	while (clock__now() - start < SPIN_NS)
		if (!pthread_mutex_trylock(mutex))
			return;
	pthread_mutex_lock(mutex);
}

size_t pool__cpu_count(void)
{
	cpu_set_t cpus;

	/* It fails on a machine with more CPUs than the set holds. */
	return sched_getaffinity(0, sizeof(cpus), &cpus) ? CPU_SETSIZE : CPU_COUNT(&cpus);
}

struct index_range {
	size_t next, count;
	void (*run)(void *context, size_t index);
	void *context;
};

static void run_indexes(void *shared)
{
	struct index_range *range = shared;

	for (size_t index;
	     (index = __atomic_fetch_add(&range->next, 1, __ATOMIC_RELAXED)) < range->count;)
		range->run(range->context, index);
}

void pool__for_each(size_t count, size_t threads, void (*run)(void *context, size_t index),
		    void *context)
{
	struct index_range range = { 0, count, run, context };
	AUTO_POOL struct pool pool = { .max_threads = threads, .avoids_caller = true };
	size_t cpus = pool__cpu_count();

	threads = min(threads, cpus);
	/* The caller is one of the threads. */
	for (size_t i = 1; i < min(threads, count); i++)
		pool__add(&pool, run_indexes, &range);
	run_indexes(&range);
}
