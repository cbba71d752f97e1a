/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * The state of a trace of system calls: each task with its call in progress and its descriptors. It
 * hands finished calls to the lines and the summary. It starts zeroed except for its first group of
 * members, and owns the rest.
 */
#pragma once

#include "analysis/trace/lines.h"
#include "analysis/trace/summary.h"
#include "output/live-output.h"
#include "syscall/table.h"

struct tracer {
	const struct trace_options *options;
	struct session *session;
	struct live_output *output;

	struct syscall_table table;
	struct traced_tasks tasks;
	int_vec ignored_pids; /* those that the recorder was to leave out */
	struct trace_lines lines;
	struct trace_slices slices; /* for a --format that has tracks */
	struct trace_summary summary;
	struct event_switch switches;
	const struct event *run_time_event;	      /* that of --sched, or NULL */
	const struct event *fault_events[FAULTS_ALL]; /* those of -F by kind, or NULL */
	u64 paths_from_calls, paths_from_proc;
	bool follows_descriptors, is_x86;
	bool has_seen_compat;
	bool has_seen_chosen_task; /* one that -p or -t names */
	u64 now;
	u64 losses;	  /* grows whenever records may be missing before the current one */
	u64 broken_pairs; /* calls whose time is not known because of that */
};

#define AUTO_TRACER GUARD(tracer__free)

/*
 * The task that did something at @time, without what lost records have put in doubt. NULL for one
 * that is ignored, or that has no id in our pid namespace.
 */
struct traced_task *tracer__get_task(struct tracer *tracer, s32 pid, s32 tid, u64 time);
void tracer__end_task(struct tracer *tracer, s32 tid, u64 time);
/* For a task whose end was not seen. It accepts NULL. */
void tracer__remove_task(struct tracer *tracer, struct traced_task *task);

/* Sends the lines to the output, once there are enough of them. */
struct error *tracer__flush_if_full(struct tracer *tracer);

void tracer__ignore_process(struct tracer *tracer, s32 pid);
bool tracer__ignores(const struct tracer *tracer, s32 pid);
bool tracer__shows_task(const struct tracer *tracer, s32 pid, s32 tid);
/* Whether --min-stack lets it pass. @hit may be NULL. */
bool tracer__is_deep_enough(const struct tracer *tracer, const struct hit *hit);
/* Whether the task's call is chosen, whatever its result and duration. */
bool tracer__wants_call(const struct tracer *tracer, const struct traced_task *task);
/* The task's call has returned, or never will. @exit has its stack, and may be NULL. */
void tracer__finish_call(struct tracer *tracer, struct traced_task *task, const struct hit *exit);
/* The exit of its call, if it has one, is missing. */
void tracer__break_pair(struct tracer *tracer, struct traced_task *task);

/* Deals with the calls that are in progress at the @end. */
void tracer__finish(struct tracer *tracer, u64 end);
void tracer__free(struct tracer *tracer);
