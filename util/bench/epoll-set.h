/* SPDX-License-Identifier: GPL-2.0-or-later */
/* The descriptors of an epoll benchmark. It starts zeroed but for ->bench, and owns them. */
#pragma once

#include <sys/epoll.h>

#include "bench/epoll.h"

/* Each instance watches the next. The last, number ->nesting, is the one for the eventfds. */
struct epoll_chain {
	int levels[EPOLL_MAX_NESTING + 1];
};

struct epoll_set {
	const struct epoll_bench *bench;

	VEC(struct epoll_chain) chains; /* one, or one for each thread */
	int_vec eventfds;		/* the first thread's, then the second's, and so on */
	int_vec instances;		/* of all the chains */
};

#define AUTO_EPOLL_SET GUARD(epoll_set__close)

/* Nothing watches the eventfds yet. */
struct error *epoll_set__open(struct epoll_set *set);
void epoll_set__close(struct epoll_set *set);
/* A result for a thread that has done nothing. */
struct thread_result epoll_set__new_result(const struct epoll_set *set, size_t thread);

static inline const struct epoll_chain *epoll_set__chain(const struct epoll_set *set, size_t thread)
{
	return &set->chains.items[thread % set->chains.len];
}

static inline const int *epoll_set__eventfds(const struct epoll_set *set, size_t thread)
{
	return set->eventfds.items + thread * set->bench->descriptors;
}

/* As epoll_ctl(). An event's data is the descriptor. */
struct error *epoll__control(int instance, int operation, int fd, u32 events);
