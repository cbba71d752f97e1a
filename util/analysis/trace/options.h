/* SPDX-License-Identifier: GPL-2.0-or-later */
/* What kperf trace is asked to show of system calls. It owns its vectors and its choice. */
#pragma once

#include "export/viewers.h"
#include "sample-filter/event-switch.h"
#include "syscall/choice.h"

enum fault_kinds {
	FAULTS_NONE,
	FAULTS_MAJOR = 1 << 0,
	FAULTS_MINOR = 1 << 1,
	FAULTS_ALL = FAULTS_MAJOR | FAULTS_MINOR,
};

struct trace_options {
	struct syscall_choice choice;
	bool only_summary, with_summary, lists_errors;
	bool sums_threads, is_json;
	enum output_format format;
	bool only_failures;
	bool has_min_duration;
	u64 min_duration; /* nanoseconds */
	bool full_times;
	bool no_bpf;
	enum fault_kinds faults;
	bool sums_run_time, has_tool_stats;
	bool hides_comm, prints_samples, prints_fields;
	bool has_kernel_frames; /* in the stacks of calls */
	u64 min_stack;
	struct switch_options switches;
	u64 max_lines, max_stack; /* UINT64_MAX for no limit */
	const char *output;	  /* may be NULL */
	int_vec ignored_pids;
	int_vec pids, tids; /* of a recording: if there are any, only these are shown */
};

#define TRACE_OPTION_DEFAULTS                                    \
	{                                                        \
		.max_lines = UINT64_MAX, .max_stack = UINT64_MAX \
	}
#define AUTO_TRACE_OPTIONS GUARD(trace_options__free)

static inline bool trace_options__has_summary(const struct trace_options *options)
{
	return options->only_summary || options->with_summary;
}

static inline void trace_options__free(struct trace_options *options)
{
	syscall_choice__free(&options->choice);
	vec__free(&options->ignored_pids);
	vec__free(&options->pids);
	vec__free(&options->tids);
}
