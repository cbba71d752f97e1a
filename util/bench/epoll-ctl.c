// SPDX-License-Identifier: GPL-2.0-or-later
#include "bench/epoll.h"

#include "bench/epoll-set.h"
#include "bench/workers.h"

struct ctl_run {
	const struct epoll_set *set;
	struct bench_result *result;
};

struct ctl_thread {
	int instance;
	const int *fds;
	bool *is_watched; /* by the index in ->fds */
	unsigned int seed;
	struct thread_result result;
};

static struct error *apply(struct ctl_thread *thread, int operation, size_t index)
{
	/* An eventfd is always writable, so EPOLLOUT would put it on the ready list. */
	TRY(epoll__control(thread->instance, operation, thread->fds[index],
			   operation == EPOLL_CTL_MOD ? EPOLLIN | EPOLLET : EPOLLIN));
	thread->is_watched[index] = operation != EPOLL_CTL_DEL;
	thread->result.operations++;
	thread->result.added += operation == EPOLL_CTL_ADD;
	thread->result.modified += operation == EPOLL_CTL_MOD;
	thread->result.deleted += operation == EPOLL_CTL_DEL;
	return NULL;
}

/* It is one that is valid for the descriptor, so that no call is a cheap failure. */
static struct error *apply_random(struct ctl_thread *thread, size_t count)
{
	size_t index = rand_r(&thread->seed) % count;

	if (!thread->is_watched[index])
		return apply(thread, EPOLL_CTL_ADD, index);
	return apply(thread, rand_r(&thread->seed) % 2 ? EPOLL_CTL_MOD : EPOLL_CTL_DEL, index);
}

static struct error *apply_each(struct ctl_thread *thread, size_t index)
{
	TRY(apply(thread, EPOLL_CTL_ADD, index));
	TRY(apply(thread, EPOLL_CTL_MOD, index));
	return apply(thread, EPOLL_CTL_DEL, index);
}

static struct error *run_thread(struct workers *workers, void *context, size_t index)
{
	const struct ctl_run *run = context;
	const struct epoll_bench *bench = run->set->bench;
	AUTO_FREE bool *is_watched = xcalloc(bench->descriptors, sizeof(*is_watched));
	struct ctl_thread thread = { epoll_set__chain(run->set, index)->levels[bench->nesting],
				     epoll_set__eventfds(run->set, index), is_watched, index + 1,
				     epoll_set__new_result(run->set, index) };
	size_t next = 0;

	do {
		TRY(bench->is_random ? apply_random(&thread, bench->descriptors) :
				       apply_each(&thread, next++ % bench->descriptors));
	} while (!workers__should_stop(workers));
	run->result->threads.items[index] = thread.result;
	return NULL;
}

struct error *epoll_bench__ctl(void *context, struct bench_result *result)
{
	const struct epoll_bench *bench = context;
	AUTO_EPOLL_SET struct epoll_set set = { .bench = bench };
	struct ctl_run run = { &set, result };
	AUTO_WORKERS struct workers workers = { .are_pinned = !bench->is_unpinned };

	TRY(epoll_set__open(&set));
	TRY(workers__add(&workers, bench->threads, run_thread, &run));
	vec__resize(&result->threads, bench->threads);
	return workers__run_for(&workers, bench->runtime, result);
}
