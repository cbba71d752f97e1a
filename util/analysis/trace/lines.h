/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * The lines of a trace, in perf trace's layout. A call is one line, unless a later line must be
 * printed while it is in progress: then its entry is printed first, and its return is "continued".
 * It starts zeroed except for its first group of members.
 */
#pragma once

#include "analysis/trace/options.h"
#include "analysis/trace/slices.h"

struct trace_lines {
	const struct trace_options *options;
	struct session *session;
	struct trace_slices *slices; /* optional: it gets a slice in place of each line */

	struct buf out; /* the owner takes the text from here */
	u64 first_time, count;
	bool has_lacked_string;
	VEC(struct traced_task *) unprinted; /* with a call in progress, the earliest first */
};

/* The task has begun a call. One of the next three follows. */
void trace_lines__enter(struct trace_lines *lines, struct traced_task *task);
/* The call has returned, or never will. @exit has its stack, and may be NULL. */
void trace_lines__print_call(struct trace_lines *lines, struct traced_task *task,
			     const struct hit *exit);
/* Its return is not seen. It is known to have lasted until @end. */
void trace_lines__print_unfinished(struct trace_lines *lines, struct traced_task *task, u64 end);
void trace_lines__skip_call(struct trace_lines *lines, struct traced_task *task);

/* Prints the entries of the calls in progress that began before @time. */
void trace_lines__print_entries(struct trace_lines *lines, u64 time);
/* A sample of any other event. */
void trace_lines__print_hit(struct trace_lines *lines, const struct hit *hit, bool is_fault);
/* The task, time and CPU of an entry or an exit. */
void trace_lines__print_sample(struct trace_lines *lines, const struct traced_task *task,
			       const struct sample *sample);
void trace_lines__free(struct trace_lines *lines);

static inline bool trace_lines__are_full(const struct trace_lines *lines)
{
	return lines->count >= lines->options->max_lines;
}
