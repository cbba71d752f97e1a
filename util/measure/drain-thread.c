// SPDX-License-Identifier: GPL-2.0-or-later
#include "measure/drain-thread.h"

#include <errno.h>
#include <poll.h>
#include <sys/eventfd.h>
#include <sys/resource.h>
#include <unistd.h>

/* With this much waiting, the thread that takes the records must not be short of CPU time. */
#define HURRY_SIZE (2 << 20)
#define HIGHEST_PRIORITY (-20)
#define MEMORY_SHARE 16

/* With this much waiting it leaves the rings to fill, and the kernel counts what is lost. */
static u64 most_waiting(void)
{
	return max((u64)sysconf(_SC_PHYS_PAGES) * getpagesize() / MEMORY_SHARE, 512 << 20);
}

static bool drain_once(struct drain_thread *drain)
{
	pthread_mutex_lock(&drain->lock);
	while (drain->records.len >= drain->most_waiting && !drain->is_stopping)
		pthread_cond_wait(&drain->has_room, &drain->lock);

	bool goes_on = !drain->is_stopping, was_empty = !drain->records.len;

	rings__drain(drain->rings, &drain->records);
	if (was_empty && drain->records.len)
		eventfd_write(drain->ready, 1);
	if (drain->taker && drain->records.len >= HURRY_SIZE) {
		setpriority(PRIO_PROCESS, drain->taker, HIGHEST_PRIORITY);
		drain->taker = 0;
	}
	pthread_mutex_unlock(&drain->lock);
	return goes_on;
}

static void *run(void *shared)
{
	struct drain_thread *drain = shared;
	AUTO_VEC VEC(struct pollfd) fds = {};

	vec__push(&fds, { drain->stop, POLLIN, 0 });
	vec__for_each(ring, &drain->rings->all)
		vec__push(&fds, { ring->fd, POLLIN, 0 });
	do
		poll(fds.items, fds.len, -1);
	while (drain_once(drain));
	return NULL;
}

struct error *drain_thread__start(struct drain_thread *drain, struct rings *rings, bool is_urgent)
{
	AUTO_CLOSE int ready = eventfd(0, EFD_CLOEXEC | EFD_NONBLOCK),
		       stop = eventfd(0, EFD_CLOEXEC);
	pthread_mutexattr_t attr;

	if (ready < 0 || stop < 0)
		return error__system("cannot start a thread to drain the ring buffers");
	*drain = (struct drain_thread){ rings,
					ready,
					stop,
					.has_room = PTHREAD_COND_INITIALIZER,
					.most_waiting = most_waiting(),
					.taker = is_urgent ? gettid() : 0 };
	/* On a busy machine, the other thread may be put aside while it holds the lock. */
	pthread_mutexattr_init(&attr);
	pthread_mutexattr_setprotocol(&attr, PTHREAD_PRIO_INHERIT);
	if (pthread_mutex_init(&drain->lock, &attr))
		pthread_mutex_init(&drain->lock, NULL);
	if ((errno = pthread_create(&drain->thread, NULL, run, drain))) {
		drain->rings = NULL;
		return error__system("cannot start a thread to drain the ring buffers");
	}
	ready = stop = -1;
	if (is_urgent)
		pthread_setschedparam(drain->thread, SCHED_FIFO, &(struct sched_param){ 1 });
	return NULL;
}

void drain_thread__take(struct drain_thread *drain, struct buf *batch)
{
	struct buf spare = *batch;
	eventfd_t count;

	pthread_mutex_lock(&drain->lock);
	rings__drain(drain->rings, &drain->records);
	eventfd_read(drain->ready, &count);
	*batch = drain->records;
	drain->records = spare;
	drain->records.len = 0;
	pthread_cond_signal(&drain->has_room);
	pthread_mutex_unlock(&drain->lock);
}

void drain_thread__stop(struct drain_thread *drain)
{
	if (!drain->rings)
		return;
	pthread_mutex_lock(&drain->lock);
	drain->is_stopping = true;
	pthread_cond_signal(&drain->has_room);
	pthread_mutex_unlock(&drain->lock);
	eventfd_write(drain->stop, 1);
	pthread_join(drain->thread, NULL);
	close(drain->ready);
	close(drain->stop);
	buf__free(&drain->records);
	drain->rings = NULL;
}
