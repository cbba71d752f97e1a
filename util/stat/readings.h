/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Reads counters, and takes the times of duration_time, user_time and system_time. */
#pragma once

#include "measure/counters.h"
#include "stat/results.h"

/* In nanoseconds. */
struct cpu_times {
	u64 user, system;
};

/* It starts zeroed except for its first group of members, and owns the rest. */
struct counter_reader {
	const struct selection *selection;
	const struct counters *counters;

	reading_vec readings; /* an event has one for each counter, or one in all if it is a time */
	struct cpu_times command; /* of the current run, at the latest reading */

	struct cpu_times command_before;
	VEC(struct cpu_times) cpus_before, cpus;  /* by number, from /proc/stat */
	VEC(struct counter_reading) earlier_runs; /* by reading */
};

/* Marks the times that cannot be taken for this target as unsupported. */
void counter_reader__check_times(struct selection *selection, const struct target *target,
				 enum aggregation aggregation);
/* At the start of each run, once its counters are open. See below for @command_pid. */
void counter_reader__start(struct counter_reader *reader, bool has_new_counters, int command_pid);
/* Updates ->readings. @command_pid is 0 unless the command is still running. */
struct error *counter_reader__read(struct counter_reader *reader, u64 elapsed_ns, int command_pid);
/* Updates ->command alone. */
void counter_reader__time_command(struct counter_reader *reader, int command_pid);
void counter_reader__free(struct counter_reader *reader);
