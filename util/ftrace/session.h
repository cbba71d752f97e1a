/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * One run of kperf ftrace, from the options to a consumer's handlers. It starts zeroed but for its
 * first group of members, owns the rest, and must not move. A command calls
 *
 *	ftrace_session__open(), ftrace_session__run() and ftrace_session__finish()
 *
 * and prints its results before the last.
 */
#pragma once

#include "ftrace/calls.h"
#include "ftrace/tracer.h"
#include "measure/run-control.h"
#include "output/rows.h"

/* Any handler may be NULL. */
struct ftrace_consumer {
	void *state;
	/* For each entry and return that passes the filters. */
	struct error *(*on_call)(void *state, const struct ftrace_record *record,
				 const struct ftrace_call *call);
	/* For all other kinds. */
	struct error *(*on_record)(void *state, const struct ftrace_record *record);
	/* All records up to this time have been handled; at the end it is UINT64_MAX. */
	struct error *(*on_progress)(void *state, u64 time);
};

struct ftrace_session {
	struct ftrace_options *options;
	bool needs_symbols, needs_comms;
	bool stdout_is_taken; /* the workload's goes to standard error */

	struct run_control run;
	struct ftrace_tracer tracer;
	struct ftrace_symbols symbols;
	struct ftrace_tasks tasks;
	struct ftrace_calls calls;
	int own_pid;
	bool is_on;
	u64 lost;
	struct error *disturbance; /* by another user of ftrace */
	int status;		   /* the workload's */
};

#define AUTO_FTRACE_SESSION GUARD(ftrace_session__close)

struct error *ftrace_session__open(struct ftrace_session *session);
/* Returns when tracing has ended, and tracefs is as it was. */
struct error *ftrace_session__run(struct ftrace_session *session,
				  const struct ftrace_consumer *consumer);
/* For a summary of calls: says how many are not in it, in JSON and on standard error. */
void ftrace_session__report_omissions(const struct ftrace_session *session, struct rows *rows);
/* Says what was lost, and gives the exit status. */
struct error *ftrace_session__finish(struct ftrace_session *session);
void ftrace_session__close(struct ftrace_session *session);
