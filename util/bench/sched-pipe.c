// SPDX-License-Identifier: GPL-2.0-or-later
#include "bench/sched.h"

#include <errno.h>
#include <fcntl.h>
#include <sys/epoll.h>
#include <unistd.h>

#include "bench/resources.h"
#include "bench/workers.h"
#include "sys/cgroup.h"

/* Task N reads pipe N, and writes to the other. */
struct pipe_pair {
	const struct sched_bench *bench;
	int readers[2], writers[2], epolls[2];
};

static void pipe_pair__close(struct pipe_pair *pair)
{
	for (int i = 0; i < 2; i++) {
		guard__close(&pair->readers[i]);
		guard__close(&pair->writers[i]);
		guard__close(&pair->epolls[i]);
	}
}

static struct error *open_pipe(struct pipe_pair *pair, int index)
{
	struct epoll_event event = { .events = EPOLLIN };
	int ends[2];

	if (pipe2(ends, O_CLOEXEC | (pair->bench->nonblocking ? O_NONBLOCK : 0)))
		return resources__error("make a pipe");
	pair->readers[index] = ends[0];
	pair->writers[index] = ends[1];
	/* A message then always fits, so no write blocks or is cut short. */
	if (pair->bench->write_size > (u64)fcntl(ends[1], F_GETPIPE_SZ) &&
	    fcntl(ends[1], F_SETPIPE_SZ, (int)pair->bench->write_size) < 0)
		return error__append(error__system("cannot enlarge a pipe to --write-size"),
				     ". Its limit is fs.pipe-max-size.");
	if (!pair->bench->nonblocking)
		return NULL;
	pair->epolls[index] = epoll_create1(EPOLL_CLOEXEC);
	if (pair->epolls[index] < 0 ||
	    epoll_ctl(pair->epolls[index], EPOLL_CTL_ADD, ends[0], &event))
		return resources__error("poll a pipe");
	return NULL;
}

/* Reads a whole message, also from a nonblocking pipe. Returns what the last read() did. */
static ssize_t receive(const struct pipe_pair *pair, size_t index, char *message)
{
	struct epoll_event event;
	ssize_t size = 0;

	for (u64 left = pair->bench->write_size; left; left -= max(size, 0)) {
		if (pair->bench->nonblocking)
			epoll_wait(pair->epolls[index], &event, 1, -1);
		size = read(pair->readers[index], message, left);
		if (!size || (size < 0 && errno != EAGAIN))
			break;
	}
	return size;
}

static struct error *enter_cgroup(struct workers *workers, void *context, size_t index)
{
	const char *name = ((const struct pipe_pair *)context)->bench->cgroups[index];

	return name && *name ? cgroup__enter(name, workers->are_processes) : NULL;
}

static struct error *exchange(struct workers *workers UNUSED, void *context, size_t index)
{
	struct pipe_pair *pair = context;
	/* If this task fails, the other gets to the end of its pipe and returns too. */
	AUTO_CLOSE int out = take_fd(&pair->writers[!index]);
	AUTO_FREE char *message = xcalloc(1, pair->bench->write_size);
	ssize_t size = 1;

	for (u64 loop = 0; loop < pair->bench->loops && size > 0; loop++) {
		if (index)
			size = receive(pair, index, message);
		if (size > 0 && write(out, message, pair->bench->write_size) < 0)
			return resources__error("write to a pipe");
		if (!index)
			size = receive(pair, index, message);
	}
	return size < 0 ? resources__error("read a pipe") : NULL;
}

struct error *sched_bench__pipe(void *context, struct bench_result *result)
{
	const struct sched_bench *bench = context;
	GUARD(pipe_pair__close)
	struct pipe_pair pair = { bench, { -1, -1 }, { -1, -1 }, { -1, -1 } };
	AUTO_WORKERS struct workers workers = { !bench->threads, .prepare = enter_cgroup };

	TRY(open_pipe(&pair, 0) ?: open_pipe(&pair, 1));
	TRY(workers__add(&workers, 2, exchange, &pair));
	return workers__start(&workers) ?: workers__finish(&workers, &result->elapsed);
}
