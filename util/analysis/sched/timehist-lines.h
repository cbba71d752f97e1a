/* SPDX-License-Identifier: GPL-2.0-or-later */
/* The lines of sched timehist, as text or as rows of JSON. */
#pragma once

#include "analysis/sched/scheduler.h"
#include "export/viewers.h"

struct timehist_options {
	bool summary_only, with_summary, idle_only;
	bool wakeups, migrations;
	bool next, state, cpu_visual, priority, pre_migration, call_graph; /* more columns */
	u64 max_stack;
	const char *priorities; /* a list of those to show, or NULL */
	enum output_format format;
	const char *output; /* for a format that has tracks; may be NULL */
};

struct task_label {
	const char *comm; /* what the text was made from, with the pid */
	s32 pid;
	const char *text;
	size_t size;
};

/* It starts zeroed below the gap. */
struct timehist_lines {
	const struct timehist_options *options;
	const struct scheduler *scheduler;
	struct rows *rows;

	VEC(struct task_label) labels;
	struct arena arena;
};

/* "comm[tid]" or "comm[tid/pid]". It holds until the next call. */
const struct task_label *timehist_lines__label(struct timehist_lines *lines,
					       const struct sched_task *task);
void timehist_lines__heading(struct timehist_lines *lines);
struct error *timehist_lines__switch(struct timehist_lines *lines,
				     const struct context_switch *change, const u32_vec *stack);
struct error *timehist_lines__wakeup(struct timehist_lines *lines, const struct wakeup *wakeup);
struct error *timehist_lines__migration(struct timehist_lines *lines,
					const struct migration *migration);
/* "callee <- caller" after @prefix, or the JSON array "stack". */
void timehist_lines__stack(struct timehist_lines *lines, const char *prefix, const u32 *frames,
			   size_t depth);
void timehist_lines__free(struct timehist_lines *lines);

/* Milliseconds with three decimals, the whole part in @width columns. */
void timehist__add_milliseconds(struct buf *out, u64 nanoseconds, size_t width);
