/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Runs kperf stat from start to end: the workload, its repeats, the intervals and the output. */
#pragma once

#include "stat/print.h"

struct stat_options {
	struct count_layout layout;
	const char *output; /* NULL for standard error */
	bool append;
	bool per_cpu, scale;
	bool inexact; /* hits that a kprobe missed are no failure */
	u64 runs;
	u64 interval_ms, interval_count, timeout_ms; /* 0 for none */
};

/* The error's status is the command's, if that is not 0. */
struct error *stat_session__run(struct selection *selection, struct target *target,
				const struct stat_options *options);
