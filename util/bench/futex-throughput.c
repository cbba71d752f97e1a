// SPDX-License-Identifier: GPL-2.0-or-later
#include "bench/futex.h"

#include <errno.h>

#include "bench/resources.h"
#include "bench/workers.h"

/* Threads with locks of their own share no cache line. */
#define WORDS_PER_CACHE_LINE 32

struct futex_run {
	const struct futex_bench *bench;
	u32 *words;
	size_t stride; /* from one thread's words to the next one's */
	struct bench_result *result;
};

/* A wait for a value that the word does not have returns once it has locked the hash bucket. */
static struct error *look_up(struct workers *workers, void *context, size_t index)
{
	const struct futex_run *run = context;
	int wait = futex_bench__operation(run->bench, FUTEX_WAIT);
	u32 *words = run->words + index * run->stride;
	u64 count = 0;

	do {
		if (futex__call(&words[count++ % run->stride], wait, 1) < 0 && errno != EAGAIN)
			return error__system("cannot wait on a futex");
	} while (!workers__should_stop(workers));
	run->result->threads.items[index] =
		(struct thread_result){ words, words + run->stride - 1, .operations = count };
	return NULL;
}

static struct error *lock_and_unlock(struct workers *workers, void *context, size_t index)
{
	const struct futex_run *run = context;
	u32 *lock = run->words + index * run->stride;
	u64 count = 0;

	do {
		if (futex__call(lock, futex_bench__operation(run->bench, FUTEX_LOCK_PI), 0))
			return error__system("cannot lock a PI futex, which needs CONFIG_FUTEX_PI");
		/* The holder sleeps, so that the others do queue up. */
		usleep(1);
		if (futex__call(lock, futex_bench__operation(run->bench, FUTEX_UNLOCK_PI), 0))
			return error__system("cannot unlock a PI futex");
		count++;
	} while (!workers__should_stop(workers));
	run->result->threads.items[index] =
		(struct thread_result){ lock, lock, .operations = count };
	return NULL;
}

static struct error *run_threads(const struct futex_bench *bench, size_t stride,
				 worker_function *function, struct bench_result *result)
{
	size_t size = (bench->threads * stride + 1) * sizeof(u32);

	TRY(resources__check_memory(size));

	AUTO_FREE u32 *words = xmalloc(size);
	struct futex_run run = { bench, words, stride, result };
	AUTO_WORKERS struct workers workers = { .are_pinned = true };

	/* The key of a shared futex comes from its page, so each must have been written to. */
	explicit_bzero(words, size);
	TRY(workers__add(&workers, bench->threads, function, &run));
	vec__resize(&result->threads, bench->threads);
	return workers__run_for(&workers, bench->runtime, result);
}

struct error *futex_bench__hash(void *context, struct bench_result *result)
{
	const struct futex_bench *bench = context;

	return run_threads(bench, bench->futexes, look_up, result);
}

struct error *futex_bench__lock_pi(void *context, struct bench_result *result)
{
	const struct futex_bench *bench = context;

	return run_threads(bench, bench->own_locks ? WORDS_PER_CACHE_LINE : 0, lock_and_unlock,
			   result);
}
