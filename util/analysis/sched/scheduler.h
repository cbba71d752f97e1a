/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * Follows each task and CPU through the scheduler's tracepoints, and tells a listener of every
 * change with the intervals that it ends. It starts zeroed but for the members above the gap, and
 * owns its tasks and CPUs, which never move.
 */
#pragma once

#include "analysis/analysis.h"

/* In place of an interval's length. */
#define NOT_SEEN UINT64_MAX	/* it began before the recording, or there was none */
#define BROKEN (UINT64_MAX - 1) /* an event of it is missing */

#define SCHED_CPUS_MAX 8192

enum task_state {
	TASK_UNKNOWN,
	TASK_RUNNING,
	TASK_READY,
	TASK_SLEEPING,
	TASK_DEAD,
};

/* One life of a thread id. Each CPU has an idle task of its own, whose tid is 0. */
struct sched_task {
	u32 index;
	s32 tid, pid, parent; /* the last two are -1 if they are not known */
	const char *comm;     /* safe for a terminal; equal names are one pointer */
	enum task_state state;
	s32 cpu;			   /* where it runs, or is queued */
	u64 switched_out, ready, migrated; /* the last time of each, or 0 */
	u64 early_wakeup;		   /* one that came before it had left its CPU */
	s32 waker_cpu;			   /* -1 unless it is ready through a wake-up */
	bool may_have_run; /* since it became ready, on a CPU whose events are missing */
	/* What came before its present or last run. */
	u64 wait;	      /* since it last ran */
	u64 delay;	      /* since it became ready */
	u64 before_migration; /* the part of the delay on other CPUs */
	u64 runtime; /* with ->sums_runtimes: the kernel's account of it, within the filter */
	char raw_comm[16];
	bool is_replaced; /* another task has its tid now */
};

struct sched_cpu {
	s32 id;
	struct sched_task *idle, *current; /* the second is NULL if it is not known */
	u64 since;			   /* its last switch, or 0 */
};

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

	VEC(struct sched_task *) tasks;
	VEC(struct sched_cpu *) cpus; /* by number; NULL for one without events */
	struct hashmap by_tid;
	struct hashmap forks;  /* by tid: the process and the parent */
	struct hashmap states; /* their names, by prev_state */
	struct intern_table names;
	struct arena arena;
	bool has_waking, has_migrations;
};

#define SCHEDULER_HANDLERS 7

/*
 * Its handlers, for a consumer that has more. They take the consumer's state for the scheduler,
 * which must therefore be its first member.
 */
void scheduler__add_handlers(struct scheduler *scheduler, struct handler *handlers);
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

/* The item for a task in a listener's own vector. It holds until the next call. */
#define sched_task__item(task, vec)                             \
	({                                                      \
		if (unlikely((task)->index >= (vec)->len))      \
			vec__resize(vec, (task)->index + 1ULL); \
		&(vec)->items[(task)->index];                   \
	})

/* As a JSON object. */
void sched_task__describe(const struct sched_task *task, struct rows *rows, const char *key);
