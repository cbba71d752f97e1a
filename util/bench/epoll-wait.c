// SPDX-License-Identifier: GPL-2.0-or-later
#include "bench/epoll.h"

#include <errno.h>
#include <sys/eventfd.h>

#include "bench/epoll-set.h"
#include "bench/resources.h"
#include "bench/workers.h"

struct wait_run {
	const struct epoll_set *set;
	int end; /* an eventfd that stays readable once the writer has stopped */
	struct bench_result *result;
};

static u32 wanted_events(const struct epoll_bench *bench)
{
	return EPOLLIN | (bench->edge_triggered ? EPOLLET : 0) |
	       (bench->one_shot ? EPOLLONESHOT : 0);
}

static struct error *write_round(const struct epoll_set *set, unsigned int *seed)
{
	const int_vec *fds = &set->eventfds;

	for (size_t i = 0; i < fds->len; i++)
		if (eventfd_write(fds->items[set->bench->is_random ? rand_r(seed) % fds->len : i],
				  1))
			return error__system("cannot write to an eventfd");
	return NULL;
}

static struct error *run_writer(struct workers *workers, void *context, size_t index UNUSED)
{
	const struct wait_run *run = context;
	unsigned int seed = 1;
	struct error *err;

	do {
		err = write_round(run->set, &seed);
	} while (!err && !workers__should_stop(workers));
	eventfd_write(run->end, 1);
	return err;
}

/* Follows an event down the chain. Gives -1 if there is none, or another thread has taken it. */
static struct error *next_ready(const struct wait_run *run, const struct epoll_chain *chain,
				int *fd)
{
	const struct epoll_bench *bench = run->set->bench;

	*fd = chain->levels[0];
	for (size_t level = 0; level <= bench->nesting && *fd >= 0 && *fd != run->end; level++) {
		struct epoll_event event;
		int ready = epoll_wait(*fd, &event, 1, level || bench->nonblocking ? 0 : -1);

		if (ready < 0 && errno != EINTR)
			return error__system("cannot wait on an epoll instance");
		*fd = ready > 0 ? event.data.fd : -1;
	}
	return NULL;
}

static struct error *run_waiter(struct workers *workers UNUSED, void *context, size_t index)
{
	const struct wait_run *run = context;
	const struct epoll_bench *bench = run->set->bench;
	const struct epoll_chain *chain = epoll_set__chain(run->set, index);
	struct thread_result result = epoll_set__new_result(run->set, index);
	eventfd_t value;

	for (int fd = -1; fd != run->end;) {
		TRY(next_ready(run, chain, &fd));
		if (fd < 0 || fd == run->end)
			continue;
		result.operations += eventfd_read(fd, &value) == 0;
		if (bench->one_shot)
			TRY(epoll__control(chain->levels[bench->nesting], EPOLL_CTL_MOD, fd,
					   wanted_events(bench)));
	}
	run->result->threads.items[index] = result;
	return NULL;
}

static struct error *watch_all(const struct wait_run *run)
{
	const struct epoll_set *set = run->set;
	const struct epoll_bench *bench = set->bench;

	vec__for_each(chain, &set->chains)
		TRY(epoll__control(chain->levels[0], EPOLL_CTL_ADD, run->end, EPOLLIN));
	for (size_t i = 0; i < set->eventfds.len; i++)
		TRY(epoll__control(
			epoll_set__chain(set, i / bench->descriptors)->levels[bench->nesting],
			EPOLL_CTL_ADD, set->eventfds.items[i], wanted_events(bench)));
	return NULL;
}

struct error *epoll_bench__wait(void *context, struct bench_result *result)
{
	const struct epoll_bench *bench = context;
	AUTO_CLOSE int end = eventfd(0, EFD_CLOEXEC);
	AUTO_EPOLL_SET struct epoll_set set = { .bench = bench };
	struct wait_run run = { &set, end, result };
	AUTO_WORKERS struct workers workers = { .are_pinned = !bench->is_unpinned };

	if (end < 0)
		return resources__error("make an eventfd");
	TRY(epoll_set__open(&set) ?: watch_all(&run));
	TRY(workers__add(&workers, bench->threads, run_waiter, &run));
	TRY(workers__add(&workers, 1, run_writer, &run));
	vec__resize(&result->threads, bench->threads);
	return workers__run_for(&workers, bench->runtime, result);
}
