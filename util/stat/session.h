/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Runs kperf stat from start to end: the workload, its repeats and the intervals. */
#pragma once

#include "measure/control.h"
#include "stat/output.h"

struct stat_options {
	struct stat_output_options output;
	enum aggregation aggregation;
	const struct metric_set *metrics; /* may be NULL */
	bool scale;
	bool inexact; /* hits that a kprobe missed are no failure */
	u64 runs;     /* 0 to print each run by itself, until a signal */
	u64 interval_ms, interval_count, timeout_ms, delay_ms; /* 0 for none */
	bool summary;					       /* totals follow the intervals */
	bool lists_runs;
	bool syncs;		/* before each run */
	const char *pre, *post; /* shell commands around each run; may be NULL */
};

/* @control is open. The error's status is the command's, if that is not 0. */
struct error *stat_session__run(struct selection *selection, struct target *target,
				struct control *control, const struct stat_options *options);
