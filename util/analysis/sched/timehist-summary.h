/* SPDX-License-Identifier: GPL-2.0-or-later */
/* The summary of sched timehist: the runs of each task, or the idle time after it, and of each CPU.
 */
#pragma once

#include "analysis/sched/timehist-lines.h"
#include "stat/math.h"

struct run_stats {
	const struct sched_task *task; /* NULL if it has no row */
	u64 total, min, max, migrations;
	struct stats runs;
};

struct idle_stack {
	u64 time, count;
	u32 id;
};

struct idle_stats {
	u64 total;
	bool has_broken_runs;
	const struct sched_task *last; /* that ran before the present idle time */
	u32 last_stack;
	struct intern_table stacks;
	VEC(struct idle_stack) by_stack;
};

/* It starts zeroed below the gap. */
struct timehist_summary {
	struct timehist_lines *lines;
	const struct filter *filter;

	VEC(struct run_stats) tasks;
	VEC(struct idle_stats) cpus;
	u64 switches, first_time, last_time;
};

/* @is_chosen is whether the task that leaves passes the filters, other than those of CPU and time.
 */
void timehist_summary__add(struct timehist_summary *summary, const struct context_switch *change,
			   const u32_vec *stack, bool is_chosen);
void timehist_summary__add_migration(struct timehist_summary *summary,
				     const struct sched_task *task);
struct error *timehist_summary__print(struct timehist_summary *summary);
void timehist_summary__free(struct timehist_summary *summary);
