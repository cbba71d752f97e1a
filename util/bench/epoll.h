/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Threads that wait on epoll instances, or change what those watch. The descriptors are eventfds.
 */
#pragma once

#include "base/error.h"
#include "bench/result.h"

/* The kernel's EP_MAX_NESTS. */
#define EPOLL_MAX_NESTING 4

struct epoll_bench {
	u64 threads;
	u64 descriptors; /* of each thread */
	u64 runtime;	 /* in nanoseconds */
	u64 nesting;	 /* how many more instances lie above the one that has the descriptors */
	bool is_random, is_unpinned;
	/* For wait. With ->own_instances, the threads do not share one. */
	bool own_instances, nonblocking, edge_triggered, one_shot;
};

/* These take a struct epoll_bench. In the first, one more thread writes to the descriptors. */
struct error *epoll_bench__wait(void *bench, struct bench_result *result);
struct error *epoll_bench__ctl(void *bench, struct bench_result *result);
