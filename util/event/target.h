/* SPDX-License-Identifier: GPL-2.0-or-later */
/* What to measure: the machine, some CPUs, running tasks, or a command. */
#pragma once

#include "cli/options.h"

struct target {
	bool all_cpus;
	const char *cpu_list, *pid_list, *tid_list, *user;
	bool no_inherit;
	bool inherit_given; /* so that --inherit overrides the default of -t */
	bool per_thread;    /* each counter follows its thread across CPUs, and is not inherited */
	/* With any of the above, it only sets how long to measure. Empty if there is none. */
	const char *const *command;

	/* Filled by target__resolve(), and owned. */
	int_vec cpus, online;
	int_vec pids, tids; /* each process concerned, and each thread to attach to */
};

#define TARGET_OPTIONS(target)                                                                     \
	OPT_GROUP(OPT_FLAG('a', "all-cpus", &(target)->all_cpus, "everything on every CPU"),       \
		  OPT_STRING('C', "cpu", &(target)->cpu_list, "list", "everything on these CPUs"), \
		  OPT_STRING('p', "pid", &(target)->pid_list, "list", "these running processes"),  \
		  OPT_STRING('t', "tid", &(target)->tid_list, "list", "these running threads"))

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

/* Whether the threads and processes that it starts from now on are measured too. */
static inline bool target__inherits(const struct target *target)
{
	return (!target->tid_list || target->inherit_given) && !target->no_inherit &&
	       !target->per_thread;
}

static inline bool target__follows_children(const struct target *target)
{
	return target__is_workload(target) && target__inherits(target);
}

struct error *target__resolve(struct target *target);
void target__free(struct target *target);
