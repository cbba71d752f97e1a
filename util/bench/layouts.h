/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Each benchmark with its layout: the lines that scripts know from perf, and the same as JSON. */
#pragma once

#include "bench/report.h"

extern const struct benchmark sched_pipe_benchmark, sched_messaging_benchmark;
extern const struct benchmark syscall_benchmark, mem_benchmark, uprobe_benchmark;
extern const struct benchmark futex_hash_benchmark, futex_lock_pi_benchmark, futex_wake_benchmark,
	futex_wake_parallel_benchmark, futex_requeue_benchmark;
extern const struct benchmark epoll_wait_benchmark, epoll_ctl_benchmark;

/* The footer of every futex benchmark. */
void layouts__print_buckets(struct bench_report *report, const void *bench);
