/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * One run of record, stat, top or trace: the workload, the event loop, and the decision when the
 * measurement ends. It ends on a signal, when the workload and its background processes are done,
 * or when the tasks that it is attached to have exited. A command adds its own handlers to ->loop.
 * It starts zeroed except for its first group of members, owns the rest, and must not move.
 */
#pragma once

#include "io/event-loop.h"
#include "measure/counters.h"
#include "sys/workload.h"

struct run_control {
	const struct target *target;
	bool stdout_is_taken; /* the workload's goes to standard error */
	bool takes_snapshots; /* SIGUSR2 asks for one, and does not end the run */
	/* A first Ctrl-C that has reached the workload too leaves the run to end when that does. */
	bool waits_for_workload;

	bool ended;
	int signal;		 /* the latest that asked us to stop, or 0 */
	bool stop_requested;	 /* by a command of --control */
	bool snapshot_requested; /* during the latest run_control__poll() */
	struct event_loop loop;
	struct signals signals;
	struct workload workload;

	struct event_handler *on_signal, *on_hangup;
	const struct counters *counters; /* NULL unless they are watched */
	const int_vec *tasks;		 /* likewise */
	size_t first_alive;		 /* of those, the first whose task may still be running */
};

/* Blocks signals until run_control__close(). @loop_name becomes ->loop.name. */
struct error *run_control__open(struct run_control *run, const char *loop_name);
/* Forks the target's command, which waits for workload__start(). It may be run repeatedly. */
struct error *run_control__prepare_workload(struct run_control *run);
/* Ends the run once all @counters report POLLHUP. They must have ring buffers. */
void run_control__watch_counters(struct run_control *run, const struct counters *counters);
/* The same for counters without ring buffers, which always report it: reads /proc instead. */
void run_control__watch_tasks(struct run_control *run);
/* Polls the loop once, until @deadline at the latest, and updates ->ended. */
struct error *run_control__poll(struct run_control *run, u64 deadline);
/* See workload__stop(). */
void run_control__stop_workload(struct run_control *run);
/* Unblocks signals, so it comes after all other cleanup. The workload must have been stopped. */
void run_control__close(struct run_control *run);
