// SPDX-License-Identifier: GPL-2.0-or-later
#include "bench/workers.h"

#include <errno.h>
#include <sched.h>
#include <stdio.h>
#include <sys/wait.h>

#include "base/clock.h"
#include "bench/futex-call.h"
#include "bench/resources.h"
#include "io/event-loop.h"
#include "io/log.h"
#include "sys/child.h"

#define READY_CHECK_US 200
#define FAILURE_CHECK_NS 100000000

enum start_state {
	START_HELD,
	START_GO,
	START_CANCELLED
};

struct workers_shared {
	u32 start, stop; /* futexes */
	u32 ready, failures;
	u64 end_time;
	bool has_message;
	char message[512]; /* of the first failure */
};

struct worker {
	struct workers *workers;
	worker_function *function;
	void *context;
	size_t index;
	int cpu; /* -1 for any */
};

static void announce(u32 *word, u32 value)
{
	__atomic_store_n(word, value, __ATOMIC_RELEASE);
	futex__call(word, FUTEX_WAKE, FUTEX_ALL_WAITERS);
}

static u32 wait_for_announcement(u32 *word)
{
	u32 value;

	while (!(value = __atomic_load_n(word, __ATOMIC_ACQUIRE)))
		futex__call(word, FUTEX_WAIT, 0);
	return value;
}

/* Takes over the error, which may be NULL. */
static void note_failure(struct workers_shared *shared, struct error *failure)
{
	AUTO_ERROR struct error *err = failure;

	if (!err || __atomic_fetch_add(&shared->failures, 1, __ATOMIC_RELAXED))
		return;
	snprintf(shared->message, sizeof(shared->message), "%s", err->message);
	__atomic_store_n(&shared->has_message, true, __ATOMIC_RELEASE);
	announce(&shared->stop, true);
}

static void note_end(struct workers_shared *shared)
{
	u64 now = clock__now(), latest = 0;

	while (latest < now && !__atomic_compare_exchange_n(&shared->end_time, &latest, now, false,
							    __ATOMIC_RELAXED, __ATOMIC_RELAXED))
		continue;
}

static void pin(int cpu)
{
	cpu_set_t set;

	CPU_ZERO(&set);
	CPU_SET(cpu, &set);
	sched_setaffinity(0, sizeof(set), &set);
}

static void run_worker(void *context)
{
	const struct worker *worker = context;
	struct workers_shared *shared = worker->workers->shared;
	sigset_t all;

	/* Signals are for the main thread, and a write to a closed pipe is then only an error. */
	sigfillset(&all);
	if (!worker->workers->are_processes)
		pthread_sigmask(SIG_BLOCK, &all, NULL);
	if (worker->cpu >= 0)
		pin(worker->cpu);
	if (worker->workers->prepare)
		note_failure(shared, worker->workers->prepare(worker->workers, worker->context,
							      worker->index));
	__atomic_fetch_add(&shared->ready, 1, __ATOMIC_RELEASE);
	if (wait_for_announcement(&shared->start) != START_GO)
		return;
	note_failure(shared, worker->function(worker->workers, worker->context, worker->index));
	note_end(shared);
}

/* The CPU for the worker with this number, or -1. */
static int choose_cpu(size_t number)
{
	cpu_set_t allowed;

	if (sched_getaffinity(0, sizeof(allowed), &allowed))
		return -1;
	number %= CPU_COUNT(&allowed);
	for (int cpu = 0;; cpu++)
		if (CPU_ISSET(cpu, &allowed) && !number--)
			return cpu;
}

static struct error *open_workers(struct workers *workers)
{
	workers->shared = shared_memory__alloc(sizeof(*workers->shared));
	workers->pool.max_threads = SIZE_MAX;
	return workers->are_processes ? signals__hold(&workers->signals) : NULL;
}

static struct error *add_thread(struct workers *workers, struct worker *worker)
{
	/* A job that is only queued would never run alongside the others. */
	if (!pool__try_add(&workers->pool, run_worker, worker) ||
	    workers->pool.threads.len <= workers->count)
		return resources__error("start a thread");
	return NULL;
}

/* Reaps the processes that have ended, and fails for a signal or for a worker that has failed. */
static struct error *check_processes(struct workers *workers)
{
	int_vec *pids = &workers->pids;
	int signal = signals__interruption(&workers->signals);

	if (signal)
		return error__exit(128 + signal);
	for (int pid, wait_status; (pid = waitpid(-1, &wait_status, WNOHANG)) > 0;) {
		for (size_t i = 0; i < pids->len; i++) {
			if (pids->items[i] != pid)
				continue;
			pids->items[i] = pids->items[--pids->len];
			TRY(child__check_status("a process of the benchmark", wait_status));
		}
	}
	return workers__check(workers);
}

static struct error *add_process(struct workers *workers, struct worker *worker)
{
	TRY(check_processes(workers));

	int pid = child__fork();

	if (pid < 0)
		return resources__error("start a process");
	if (!pid) {
		run_worker(worker);
		_exit(0);
	}
	vec__push(&workers->pids, pid);
	return NULL;
}

struct error *workers__add(struct workers *workers, size_t count, worker_function *function,
			   void *context)
{
	TRY(workers->shared ? NULL : open_workers(workers));
	for (size_t i = 0; i < count; i++, workers->count++) {
		struct worker *worker = arena__alloc(&workers->arena, sizeof(*worker));

		*worker = (struct worker){ workers, function, context, i,
					   workers->are_pinned ? choose_cpu(workers->count) : -1 };
		if (worker->cpu >= 0)
			log__debug("Thread %zu runs on CPU %d", workers->count, worker->cpu);
		TRY(workers->are_processes ? add_process(workers, worker) :
					     add_thread(workers, worker));
	}
	return NULL;
}

struct error *workers__start(struct workers *workers)
{
	while (__atomic_load_n(&workers->shared->ready, __ATOMIC_ACQUIRE) < workers->count) {
		TRY(workers->are_processes ? check_processes(workers) : NULL);
		usleep(READY_CHECK_US);
	}
	TRY(workers__check(workers));
	workers->start_time = clock__now();
	announce(&workers->shared->start, START_GO);
	return NULL;
}

static struct error *wait_for_signal(const struct workers *workers, u64 deadline)
{
	GUARD(event_loop__free) struct event_loop loop = { .name = "the benchmark" };

	event_loop__add_fd(&loop, workers->signals.fd, POLLIN, NULL, NULL);
	return event_loop__poll(&loop, deadline);
}

struct error *workers__finish(struct workers *workers, u64 *elapsed)
{
	while (workers->pids.len)
		TRY(wait_for_signal(workers, NO_DEADLINE) ?: check_processes(workers));
	pool__wait(&workers->pool);
	*elapsed = max(workers->shared->end_time - workers->start_time, 1);
	return workers__check(workers);
}

struct error *workers__run_for(struct workers *workers, u64 duration, struct bench_result *result)
{
	TRY(signals__hold(&workers->signals));
	TRY(workers__start(workers));
	for (u64 now, end = workers->start_time + duration;
	     (now = clock__now()) < end && !result->signal && !workers__should_stop(workers);) {
		TRY(wait_for_signal(workers, min(end, now + FAILURE_CHECK_NS)));
		result->signal = signals__interruption(&workers->signals);
	}
	workers__stop(workers);
	return workers__finish(workers, &result->elapsed);
}

struct error *workers__check(const struct workers *workers)
{
	return __atomic_load_n(&workers->shared->has_message, __ATOMIC_ACQUIRE) ?
		       error__new("%s", workers->shared->message) :
		       NULL;
}

void workers__stop(struct workers *workers)
{
	announce(&workers->shared->stop, true);
}

void workers__close(struct workers *workers)
{
	if (!workers->shared)
		return;
	vec__for_each(pid, &workers->pids)
		kill(*pid, SIGKILL);
	vec__for_each(pid, &workers->pids)
		child__wait(*pid);
	vec__free(&workers->pids);
	if (!workers->start_time)
		announce(&workers->shared->start, START_CANCELLED);
	workers__stop(workers);
	pool__close(&workers->pool);
	arena__free(&workers->arena);
	shared_memory__free(take(workers->shared), sizeof(*workers->shared));
	signals__release(&workers->signals);
}

bool workers__should_stop(const struct workers *workers)
{
	return __atomic_load_n(&workers->shared->stop, __ATOMIC_RELAXED);
}

void workers__wait_for_stop(const struct workers *workers)
{
	wait_for_announcement(&workers->shared->stop);
}
