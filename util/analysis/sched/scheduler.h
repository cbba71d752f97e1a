/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * Follows each task and CPU through the scheduler's tracepoints, and tells a listener of every
 * change with the intervals that it ends. It starts zeroed but for the members above the gap, and
 * owns the rest.
 */
#pragma once

#include "analysis/analysis.h"
#include "analysis/sched/task-table.h"

struct context_switch {
	const struct hit *hit;
	u64 time;
	struct sched_cpu *cpu;
	struct sched_task *prev, *next;
	const char *prev_state; /* as the kernel prints it: "S", "R+" */
	s32 prev_priority;
	u64 run; /* of ->prev */
};

struct wakeup {
	const struct hit *hit;
	struct sched_task *waker, *task; /* the first is the one that was interrupted, if any was */
	bool in_interrupt;
	bool ends_sleep; /* else the task was running or ready already */
};

struct migration {
	const struct hit *hit;
	struct sched_task *mover, *task;
	s32 from, to;
};

/* The last two may be NULL. The tasks are in their new states. */
struct sched_listener {
	struct error *(*on_switch)(void *context, const struct context_switch *change);
	struct error *(*on_wakeup)(void *context, const struct wakeup *wakeup);
	struct error *(*on_migration)(void *context, const struct migration *migration);
};

struct scheduler {
	struct analysis *analysis;
	struct sched_listener listener;
	void *context;
	bool sums_runtimes;

	struct task_table table;
	struct hashmap states; /* their names, by prev_state */
	bool has_waking, has_migrations;
};

#define SCHEDULER_HANDLERS 7

/*
 * Its handlers, for a consumer that has more. They take the consumer's state for the scheduler,
 * which must therefore be its first member.
 */
void scheduler__add_handlers(struct scheduler *scheduler, struct handler *handlers);
/* Fails unless the open analysis has one of the two events for a wake-up. */
struct error *scheduler__require_wakeups(const struct analysis *analysis);
struct error *scheduler__replay(struct scheduler *scheduler);
/* How many CPUs the recorded machine has, or more if events came from higher ones. */
size_t scheduler__cpu_count(const struct scheduler *scheduler);
/* The task of a sample, or NULL if that has none. */
struct sched_task *scheduler__sampled_task(struct scheduler *scheduler, const struct hit *hit);
void scheduler__free(struct scheduler *scheduler);

static inline bool interval__is_known(u64 length)
{
	return length < BROKEN;
}

/* Counts a broken interval that ends at @time as left out. */
void scheduler__count_broken(const struct scheduler *scheduler, u64 time);

/* Whether an interval that ends at @time is known. If it is broken, that is counted. */
static inline bool scheduler__accept(const struct scheduler *scheduler, u64 length, u64 time)
{
	if (unlikely(length == BROKEN))
		scheduler__count_broken(scheduler, time);
	return interval__is_known(length);
}
