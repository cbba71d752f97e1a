// SPDX-License-Identifier: GPL-2.0-or-later
#include "bench/futex.h"

#include <errno.h>

#include "base/clock.h"
#include "bench/workers.h"
#include "sys/procfs.h"

#define SLEEP_CHECK_US 100

/* The threads that sleep on the benchmark's futex. */
struct waiters {
	struct futex_bench *bench;
	struct workers workers;
	int *tids; /* each is set just before its thread waits */
};

struct waker {
	u64 elapsed, woken;
};

struct wakers {
	struct futex_bench *bench;
	struct waker *all;
};

/* Wakes the first waiter if the PI target is free, and moves up to @count others to the target. */
static long requeue(struct futex_bench *bench, u64 count)
{
	int operation = bench->requeue_pi ? FUTEX_CMP_REQUEUE_PI : FUTEX_CMP_REQUEUE;

	return syscall(SYS_futex, &bench->word, futex_bench__operation(bench, operation),
		       bench->requeue_pi, (unsigned long)count, &bench->target, 1);
}

static long wake(const struct futex_bench *bench, u32 *word, u64 count)
{
	return futex__call(word, futex_bench__operation(bench, FUTEX_WAKE), count);
}

/* The first to get the lock keeps it until the end, so that all the others are requeued. */
static struct error *wait_for_pi_lock(struct workers *workers, struct futex_bench *bench)
{
	if (syscall(SYS_futex, &bench->word, futex_bench__operation(bench, FUTEX_WAIT_REQUEUE_PI),
		    0, NULL, &bench->target, 0))
		return errno == EAGAIN ? NULL :
					 error__system("cannot wait for a PI futex, which needs "
						       "CONFIG_FUTEX_PI");
	workers__wait_for_stop(workers);
	futex__call(&bench->target, futex_bench__operation(bench, FUTEX_UNLOCK_PI), 0);
	return NULL;
}

static struct error *run_waiter(struct workers *workers, void *context, size_t index)
{
	struct waiters *waiters = context;
	struct futex_bench *bench = waiters->bench;

	__atomic_store_n(&waiters->tids[index], gettid(), __ATOMIC_RELEASE);
	if (bench->requeue_pi)
		return wait_for_pi_lock(workers, bench);
	while (!__atomic_load_n(&bench->word, __ATOMIC_ACQUIRE))
		if (futex__call(&bench->word, futex_bench__operation(bench, FUTEX_WAIT), 0) < 0 &&
		    errno != EAGAIN && errno != EINTR)
			return error__system("cannot wait on a futex");
	return NULL;
}

static struct error *wait_until_asleep(const struct waiters *waiters, size_t index)
{
	for (struct proc_stat stat = {}; !stat.is_asleep;) {
		int tid = __atomic_load_n(&waiters->tids[index], __ATOMIC_ACQUIRE);

		if (tid && !procfs__read_stat(tid, &stat))
			return error__new("cannot read /proc/%d/stat; this benchmark needs /proc",
					  tid);
		if (!stat.is_asleep)
			usleep(SLEEP_CHECK_US);
	}
	return workers__check(&waiters->workers);
}

/* Returns once all are asleep. The word is then set, so that a thread that is woken returns. */
static struct error *waiters__start(struct waiters *waiters, struct futex_bench *bench)
{
	*waiters = (struct waiters){ bench, .workers.are_pinned = true };
	bench->word = bench->target = 0;
	TRY(workers__add(&waiters->workers, bench->threads, run_waiter, waiters));
	waiters->tids = xcalloc(bench->threads, sizeof(*waiters->tids));
	TRY(workers__start(&waiters->workers));
	for (size_t i = 0; i < bench->threads; i++)
		TRY(wait_until_asleep(waiters, i));
	__atomic_store_n(&bench->word, 1, __ATOMIC_RELEASE);
	return NULL;
}

static void waiters__close(struct waiters *waiters)
{
	struct futex_bench *bench = waiters->bench;

	__atomic_store_n(&bench->word, 1, __ATOMIC_RELEASE);
	if (bench->requeue_pi) {
		requeue(bench, FUTEX_ALL_WAITERS);
	} else {
		wake(bench, &bench->word, FUTEX_ALL_WAITERS);
		wake(bench, &bench->target, FUTEX_ALL_WAITERS);
	}
	workers__close(&waiters->workers);
	free(waiters->tids);
}

/* Wakes or requeues until no thread is left. */
static struct error *reach_all(struct futex_bench *bench, bool requeues,
			       struct bench_result *result)
{
	GUARD(waiters__close) struct waiters waiters;
	long reached = 1;

	TRY(waiters__start(&waiters, bench));

	u64 start = clock__now();

	for (; result->count < bench->threads && reached; result->count += reached) {
		reached = requeues ? requeue(bench, bench->at_once) :
				     wake(bench, &bench->word, bench->at_once);
		if (reached < 0)
			return error__system("cannot %s the threads",
					     requeues ? "requeue" : "wake");
	}
	result->elapsed = clock__now() - start;
	return NULL;
}

struct error *futex_bench__wake(void *bench, struct bench_result *result)
{
	return reach_all(bench, false, result);
}

struct error *futex_bench__requeue(void *bench, struct bench_result *result)
{
	return reach_all(bench, true, result);
}

static struct error *run_waker(struct workers *workers UNUSED, void *context, size_t index)
{
	const struct wakers *wakers = context;
	u64 start = clock__now();
	long woken = wake(wakers->bench, &wakers->bench->word, wakers->bench->at_once);

	wakers->all[index] = (struct waker){ clock__now() - start, woken };
	return woken < 0 ? error__system("cannot wake the threads") : NULL;
}

struct error *futex_bench__wake_parallel(void *context, struct bench_result *result)
{
	struct futex_bench *bench = context;
	GUARD(waiters__close) struct waiters waiters;

	TRY(waiters__start(&waiters, bench));

	AUTO_FREE struct waker *all = xcalloc(bench->wakers, sizeof(*all));
	struct wakers wakers = { bench, all };
	AUTO_WORKERS struct workers workers = {};

	TRY(workers__add(&workers, bench->wakers, run_waker, &wakers));
	TRY(workers__start(&workers) ?: workers__finish(&workers, &result->elapsed));
	for (size_t i = 0; i < bench->wakers; i++) {
		result->count += all[i].woken;
		stats__add(&result->latency, (double)all[i].elapsed);
	}
	return NULL;
}
