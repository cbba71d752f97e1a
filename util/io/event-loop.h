/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * The event loop, which is the only way that several descriptors are waited for. A handler has
 * descriptors, a deadline or both. A loop starts zeroed but for ->name, owns its handlers but not
 * their descriptors, and is used by one thread at a time.
 */
#pragma once

#include <poll.h>

#include "base/error.h"
#include "base/pool.h"

#define NO_DEADLINE UINT64_MAX

typedef struct error *event_callback(void *context);

/* Its user may change these members between polls and in callbacks. */
struct event_handler {
	int_vec fds;		  /* those below 0 are ignored */
	short events;		  /* as for poll() */
	u64 deadline;		  /* by clock__now(); it is reset to NO_DEADLINE when it expires */
	bool is_paused;		  /* it neither ends a poll nor is called */
	event_callback *callback; /* NULL if it is only to end the poll */
	void *context;
	short revents; /* of all its descriptors together, in the latest poll */
};

struct event_loop {
	const char *name; /* what it waits for, to follow "cannot wait for" in an error */

	VEC(struct event_handler *) handlers;
	VEC(struct pollfd) pollfds;
};

/* These return a handler that stays valid until the loop is freed. */
struct event_handler *event_loop__add_fd(struct event_loop *loop, int fd, short events,
					 event_callback *callback, void *context);
/* One callback for any number of readable descriptors. @fds is copied. */
struct event_handler *event_loop__add_fds(struct event_loop *loop, const int_vec *fds,
					  event_callback *callback, void *context);
struct event_handler *event_loop__add_timer(struct event_loop *loop, u64 deadline,
					    event_callback *callback, void *context);
/* For a handler from event_loop__add_fd(). */
void event_handler__set_fd(struct event_handler *handler, int fd);

/*
 * Sleeps in one ppoll() until a descriptor is ready, or until @deadline or that of a handler. Then
 * calls each handler that is due once, in the order of their addition, up to the first error.
 */
struct error *event_loop__poll(struct event_loop *loop, u64 deadline);
void event_loop__free(struct event_loop *loop);

/*
 * A loop that runs in a pool of one thread. It starts zeroed and must not move. Handlers are added
 * to ->loop before the start, and their callbacks keep any error to themselves.
 */
struct event_thread {
	struct event_loop loop;
	struct pool pool;
	struct event_handler *stop; /* on an eventfd; NULL unless the thread runs */
};

/*
 * The thread gets the caller's signal mask. With a @fifo_priority above 0 it runs under SCHED_FIFO,
 * where that is permitted. Returns false with errno set.
 */
bool event_thread__start(struct event_thread *thread, int fifo_priority) MUST_CHECK;
/* Keeps the thread on @cpu, if it has been started and that is permitted. */
void event_thread__bind(struct event_thread *thread, int cpu);
/* For a callback: whether this is the last poll. */
bool event_thread__is_stopping(const struct event_thread *thread);
/* Lets it handle what is ready now, joins it and frees the loop. It need not have been started. */
void event_thread__stop(struct event_thread *thread);
