/* SPDX-License-Identifier: GPL-2.0-or-later */
/* The totals of each thread's system calls. It starts zeroed except for ->options, and owns them.
 */
#pragma once

#include "analysis/trace/options.h"
#include "analysis/trace/task.h"
#include "output/rows.h"

struct thread_activity {
	u64 major_faults, minor_faults;
	u64 run_time; /* nanoseconds */
};

struct trace_summary {
	const struct trace_options *options;

	VEC(struct thread_summary *) threads;
	u64 events, unfinished;
};

/* Counts the task's call, which has returned or never will. */
void trace_summary__add(struct trace_summary *summary, struct traced_task *task);
void trace_summary__add_activity(struct trace_summary *summary, struct traced_task *task,
				 struct thread_activity activity);
/* Between rows__start() and rows__finish(). */
struct error *trace_summary__print(struct trace_summary *summary, struct rows *rows);
void trace_summary__free(struct trace_summary *summary);
