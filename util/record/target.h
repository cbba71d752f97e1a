/* SPDX-License-Identifier: GPL-2.0-or-later */
/* What to measure: the machine, some CPUs, running tasks, or a command. */
#pragma once

#include "base/error.h"
#include "base/vec.h"

struct target {
	bool all_cpus;
	const char *cpu_list, *pid_list, *tid_list, *user;
	bool no_inherit;
	/* With any of the above it only sets how long to measure. Empty if there is none. */
	const char *const *command;

	/* Filled by target__resolve(), and owned. */
	int_vec cpus, online;
	int_vec pids, tids; /* each process concerned, and each thread to attach to */
};

static inline bool target__has_tasks(const struct target *target)
{
	return target->pid_list || target->tid_list || target->user;
}

/* Everything that runs on some CPUs. That is also what no target at all means. */
static inline bool target__has_cpus(const struct target *target)
{
	return !target__has_tasks(target) &&
	       (target->all_cpus || target->cpu_list || !*target->command);
}

static inline bool target__is_workload(const struct target *target)
{
	return !target__has_tasks(target) && !target__has_cpus(target);
}

static inline bool target__inherits(const struct target *target)
{
	return !target->tid_list && !target->no_inherit;
}

struct error *target__resolve(struct target *target);
void target__free(struct target *target);
