/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * Work whose events are known beforehand. Each function runs in a forked child of kperf, where code
 * and data have the addresses that they have in the parent.
 */
#pragma once

#include "base/common.h"

/* How often a workload does its one thing. Values that it passes run from 1 to this. */
#define WORKLOAD_REPEATS 100
/* Far more than the faults of a new process on its code and its stack. */
#define WORKLOAD_MANY_PAGES 1000
#define WORKLOAD_LOADS 20000000
#define WORKLOAD_CPU_TIME 100000000
#define WORKLOAD_SLEEPS 10
#define WORKLOAD_DEPTH 3
/* Each has a copy of the stack, and all must fit in the smallest ring buffer. */
#define WORKLOAD_STACK_PAGES 8

/* What a workload knows of its own run. It is in memory that the parent shares. */
struct workload_facts {
	char *pages; /* the fresh ones that it has touched, each once */
	size_t page_count;
	const void *return_addresses[WORKLOAD_DEPTH]; /* innermost first */
	u64 cpu_time;
	u64 watched; /* for a breakpoint */
};

/* Returns false, with errno set, if it could not do the work. */
typedef bool workload_function(struct workload_facts *facts);

/* A loop of loads from memory. */
workload_function workloads__load;
/* Uses WORKLOAD_CPU_TIME nanoseconds, nearly all in user space. */
workload_function workloads__spin;
workload_function workloads__sleep;
workload_function workloads__touch_pages;
/* These two touch WORKLOAD_MANY_PAGES. */
workload_function workloads__touch_many_pages;
workload_function workloads__touch_pages_in_child;
/* It is libc's rand_r() that touches them. */
workload_function workloads__touch_pages_in_libc;
/* These touch them below WORKLOAD_DEPTH calls. Only the first forces frame pointers. */
workload_function workloads__nest_with_frames;
workload_function workloads__nest;
/* Writes to ->watched. */
workload_function workloads__store;
/* These pass the values as its name, as the size of a write, and to workloads__double(). */
workload_function workloads__rename;
workload_function workloads__write;
workload_function workloads__call;

u64 workloads__double(u64 value);
