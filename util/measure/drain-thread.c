// SPDX-License-Identifier: GPL-2.0-or-later
#include "measure/drain-thread.h"

#include <sys/eventfd.h>
#include <sys/resource.h>
#include <unistd.h>

/* With this many bytes queued, the consumer's priority is raised. */
#define BOOST_THRESHOLD (2 << 20)
#define LOWEST_NICE (-20)
#define FIFO_PRIORITY 1
#define MEMORY_SHARE 16

/* With this many bytes queued, draining pauses and the kernel counts the records that are lost. */
static u64 max_queued(void)
{
	return max((u64)sysconf(_SC_PHYS_PAGES) * getpagesize() / MEMORY_SHARE, 512 << 20);
}

static struct error *drain_rings(void *context)
{
	struct drain_thread *drain = context;

	pthread_mutex_lock(&drain->lock);
	while (drain->records.len >= drain->max_queued && !drain->is_stopping)
		pthread_cond_wait(&drain->has_room, &drain->lock);

	bool was_empty = !drain->records.len;

	rings__drain(drain->rings, &drain->records);
	if (was_empty && drain->records.len)
		eventfd_write(drain->ready, 1);
	if (drain->consumer_tid && drain->records.len >= BOOST_THRESHOLD) {
		setpriority(PRIO_PROCESS, drain->consumer_tid, LOWEST_NICE);
		drain->consumer_tid = 0;
	}
	pthread_mutex_unlock(&drain->lock);
	return NULL;
}

struct error *drain_thread__start(struct drain_thread *drain, struct rings *rings, bool is_urgent)
{
	AUTO_CLOSE int ready = eventfd(0, EFD_CLOEXEC | EFD_NONBLOCK);
	pthread_mutexattr_t attr;

	if (ready < 0)
		return error__system("cannot start a thread to drain the ring buffers");
	*drain = (struct drain_thread){ rings, ready, .has_room = PTHREAD_COND_INITIALIZER,
					.max_queued = max_queued(),
					.consumer_tid = is_urgent ? gettid() : 0 };
	/* On a busy machine, the consumer may be preempted while it holds the lock. */
	pthread_mutexattr_init(&attr);
	pthread_mutexattr_setprotocol(&attr, PTHREAD_PRIO_INHERIT);
	if (pthread_mutex_init(&drain->lock, &attr))
		pthread_mutex_init(&drain->lock, NULL);
	event_loop__add_fds(&drain->thread.loop, &rings->set.fds, drain_rings, drain);
	if (!event_thread__start(&drain->thread, is_urgent ? FIFO_PRIORITY : 0)) {
		struct error *err =
			error__system("cannot start a thread to drain the ring buffers");

		event_thread__stop(&drain->thread);
		drain->rings = NULL;
		return err;
	}
	take_fd(&ready);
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
	event_thread__stop(&drain->thread);
	close(drain->ready);
	buf__free(&drain->records);
	drain->rings = NULL;
}
