/* SPDX-License-Identifier: GPL-2.0-or-later */
/* What one run of a benchmark has measured. It starts zeroed, and owns its vector. */
#pragma once

#include "base/vec.h"
#include "stat/math.h"

struct thread_result {
	const void *first, *last; /* the addresses of its futexes or of its table of descriptors */
	u64 operations;
	u64 added, modified, deleted; /* by epoll ctl */
};

struct bench_result {
	u64 elapsed; /* in nanoseconds */
	u64 count;   /* the threads that were woken or requeued, cycles, or a probe's hits */
	VEC(struct thread_result) threads;
	struct stats latency; /* of each waking thread, in nanoseconds */
	int signal;	      /* that cut the run short, or 0 */
};
