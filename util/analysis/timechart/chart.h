/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * What timechart draws: the spans of time of each CPU and task, and the wake-ups between them. It
 * starts zeroed but for the members above the gap, and owns the rest.
 */
#pragma once

#include "analysis/sched/scheduler.h"

enum span_kind {
	SPAN_RUN,     /* the value is a task's index in a CPU's lane, and the CPU in a task's */
	SPAN_WAIT,    /* for a CPU */
	SPAN_BLOCKED, /* in an uninterruptible sleep */
	SPAN_SLEEP,
	SPAN_UNKNOWN, /* events are missing */
	SPAN_IDLE_STATE,
	SPAN_FREQUENCY, /* in kHz */
	/* The value of these is the result of the system call. */
	SPAN_READ,
	SPAN_WRITE,
	SPAN_RECEIVE,
	SPAN_SEND,
	SPAN_SYNC,
	SPAN_POLL,
	SPAN_KINDS
};

struct span {
	u64 start, end;
	s64 value;
	enum span_kind kind;
	union {
		u32 stack; /* of a sleep: its id plus one, or 0 */
		s32 fd;	   /* of a system call, or -1 */
	};
};

/* Spans that do not overlap, in time order. */
struct lane {
	VEC(struct span) spans;
	struct span open; /* one that has begun, if its start is not 0 */
};

struct chart_task {
	const struct sched_task *task; /* NULL if it has no span */
	struct lane states, calls;
	u64 run_time, bytes;
	s32 row; /* among those that are drawn, plus one; else 0 */
};

struct chart_cpu {
	struct lane runs, idle_states, frequencies;
	s32 row; /* in the same way */
};

struct chart_wakeup {
	u64 time;
	u32 task, waker;
	bool in_interrupt;
};

struct timechart_options {
	bool power_only, tasks_only, io_only;
	bool by_topology, skips_again;
	string_vec processes; /* names and pids */
	const char *highlight, *output;
	u64 width, task_count;
	u64 io_min_time, io_merge_distance;
};

struct chart {
	struct scheduler scheduler; /* see scheduler__add_handlers() */
	const struct timechart_options *options;

	VEC(struct chart_task) tasks;
	VEC(struct chart_cpu) cpus;
	VEC(struct chart_wakeup) wakeups;
	struct intern_table stacks;
	VEC(u8) call_kinds;	     /* by event: its enum span_kind, or 0 until it is known */
	u32_vec task_rows, cpu_rows; /* the indexes of those that are drawn, from the top */
	u64 start, end;
	u64 max_frequency;
};

/* These hold until the next call. */
struct chart_task *chart__task(struct chart *chart, const struct sched_task *task);
struct chart_cpu *chart__cpu(struct chart *chart, u32 id);
void lane__add(struct lane *lane, struct span span);
/* Ends the open span, which is unknown if records of @cpu were lost during it. */
void chart__close_span(struct chart *chart, struct lane *lane, s32 cpu, u64 time);
void chart__free(struct chart *chart);

const char *span_kind__name(enum span_kind kind);
