// SPDX-License-Identifier: GPL-2.0-or-later
#include "io/event-loop.h"

#include <errno.h>
#include <sys/eventfd.h>
#include <unistd.h>

#include "base/clock.h"

#define SECOND 1000000000ULL

struct event_handler *event_loop__add_timer(struct event_loop *loop, u64 deadline,
					    event_callback *callback, void *context)
{
	struct event_handler *handler = xmalloc(sizeof(*handler));

	*handler = (struct event_handler){
		.events = POLLIN, .deadline = deadline, .callback = callback, .context = context
	};
	return *vec__push(&loop->handlers, handler);
}

struct event_handler *event_loop__add_fds(struct event_loop *loop, const int_vec *fds,
					  event_callback *callback, void *context)
{
	struct event_handler *handler = event_loop__add_timer(loop, NO_DEADLINE, callback, context);

	vec__for_each(fd, fds)
		vec__push(&handler->fds, *fd);
	return handler;
}

struct event_handler *event_loop__add_fd(struct event_loop *loop, int fd, short events,
					 event_callback *callback, void *context)
{
	struct event_handler *handler =
		event_loop__add_fds(loop, &(int_vec){ &fd, 1, 1 }, callback, context);

	handler->events = events;
	return handler;
}

void event_handler__set_fd(struct event_handler *handler, int fd)
{
	handler->fds.items[0] = fd;
}

/* Returns the earliest deadline. */
static u64 fill_pollfds(struct event_loop *loop, u64 deadline)
{
	loop->pollfds.len = 0;
	vec__for_each(item, &loop->handlers) {
		const struct event_handler *handler = *item;

		if (handler->is_paused)
			continue;
		deadline = min(deadline, handler->deadline);
		vec__for_each(fd, &handler->fds)
			vec__push(&loop->pollfds, { *fd, handler->events, 0 });
	}
	return deadline;
}

static void collect_revents(struct event_loop *loop)
{
	size_t next = 0;

	vec__for_each(item, &loop->handlers) {
		struct event_handler *handler = *item;
		int revents = 0;

		for (size_t i = 0; !handler->is_paused && i < handler->fds.len; i++)
			revents |= loop->pollfds.items[next++].revents;
		handler->revents = (short)revents;
	}
}

/* A callback may add handlers, which moves the vector. Those wait for the next poll. */
static struct error *dispatch(struct event_loop *loop, u64 now)
{
	for (size_t i = 0, count = loop->handlers.len; i < count; i++) {
		struct event_handler *handler = loop->handlers.items[i];
		bool has_expired = handler->deadline <= now;

		if (handler->is_paused || !(handler->revents || has_expired))
			continue;
		if (has_expired)
			handler->deadline = NO_DEADLINE;
		TRY(handler->callback ? handler->callback(handler->context) : NULL);
	}
	return NULL;
}

struct error *event_loop__poll(struct event_loop *loop, u64 deadline)
{
	deadline = fill_pollfds(loop, deadline);

	bool is_timed = deadline != NO_DEADLINE;
	u64 now = is_timed ? clock__now() : 0, wait = deadline - min(deadline, now);
	struct timespec timeout = { (time_t)(wait / SECOND), (long)(wait % SECOND) };

	if (ppoll(loop->pollfds.items, loop->pollfds.len, is_timed ? &timeout : NULL, NULL) < 0 &&
	    errno != EINTR)
		return error__system("cannot wait for %s", loop->name ?: "events");
	collect_revents(loop);
	return dispatch(loop, is_timed ? clock__now() : 0);
}

void event_loop__free(struct event_loop *loop)
{
	vec__for_each(handler, &loop->handlers) {
		vec__free(&(*handler)->fds);
		free(*handler);
	}
	vec__free(&loop->handlers);
	vec__free(&loop->pollfds);
}

bool event_thread__is_stopping(const struct event_thread *thread)
{
	return thread->stop->revents;
}

static void poll_until_stopped(void *context)
{
	struct event_thread *thread = context;

	while (!event_thread__is_stopping(thread))
		error__free(event_loop__poll(&thread->loop, NO_DEADLINE));
}

bool event_thread__start(struct event_thread *thread, int fifo_priority)
{
	int stop = eventfd(0, EFD_CLOEXEC);

	if (stop < 0)
		return false;
	thread->stop = event_loop__add_fd(&thread->loop, stop, POLLIN, NULL, NULL);
	if (!pool__try_add(&thread->pool, poll_until_stopped, thread)) {
		int code = errno;

		close(stop);
		event_handler__set_fd(take(thread->stop), -1);
		errno = code;
		return false;
	}
	/* Set from here: on a busy machine the new thread may wait long before it first runs. */
	if (fifo_priority)
		pthread_setschedparam(thread->pool.threads.items[0], SCHED_FIFO,
				      &(struct sched_param){ fifo_priority });
	return true;
}

void event_thread__bind(struct event_thread *thread, int cpu)
{
	size_t size = CPU_ALLOC_SIZE(cpu + 1);
	AUTO_FREE cpu_set_t *only = xcalloc(1, size);

	CPU_SET_S(cpu, size, only);
	if (thread->stop)
		pthread_setaffinity_np(thread->pool.threads.items[0], size, only);
}

void event_thread__stop(struct event_thread *thread)
{
	if (thread->stop) {
		eventfd_write(thread->stop->fds.items[0], 1);
		pool__close(&thread->pool);
		close(take(thread->stop)->fds.items[0]);
	}
	event_loop__free(&thread->loop);
}
