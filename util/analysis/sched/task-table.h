/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * The tasks and CPUs that the scheduler's tracepoints name. The table starts zeroed and owns them,
 * and they never move.
 */
#pragma once

#include "output/rows.h"
#include "replay/consumer.h"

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

struct task_table {
	VEC(struct sched_task *) tasks;
	VEC(struct sched_cpu *) cpus; /* by number; NULL for one without events */
	struct hashmap by_tid;
	struct hashmap forks; /* by tid: the process and the parent */
	struct intern_table names;
	struct arena arena;
};

struct sched_task *task_table__add(struct task_table *table, s32 tid);
struct error *task_table__add_cpu(struct task_table *table, s32 id, struct sched_cpu **added);
const char *task_table__intern(struct task_table *table, const char *name);
/* Takes the name from the handler's @field. */
void task_table__rename(struct task_table *table, struct sched_task *task, const struct hit *hit,
			size_t field);
/* For a task that no switch or wake-up has named. */
void task_table__name_by_thread(struct task_table *table, struct sched_task *task,
				const struct hit *hit);
/* @tid is that of the hit's own task. */
struct sched_task *task_table__running(struct task_table *table, const struct hit *hit, s32 tid,
				       struct sched_cpu *cpu);
void task_table__note_fork(struct task_table *table, const struct record *record);
void task_table__free(struct task_table *table);

static inline struct error *task_table__cpu(struct task_table *table, s32 id,
					    struct sched_cpu **found)
{
	*found = (u32)id < table->cpus.len ? table->cpus.items[id] : NULL;
	return unlikely(!*found) ? task_table__add_cpu(table, id, found) : NULL;
}

static inline struct sched_task *task_table__find(struct task_table *table, s32 tid,
						  struct sched_cpu *cpu)
{
	if (cpu->current && cpu->current->tid == tid && !cpu->current->is_replaced)
		return cpu->current;
	if (!tid)
		return cpu->idle;
	return hashmap__get_pointer(&table->by_tid, (u32)tid) ?: task_table__add(table, tid);
}

/* The task that a pair of fields names. Most events repeat the name that it has. */
static ALWAYS_INLINE struct sched_task *task_table__named(struct task_table *table,
							  const struct hit *hit, size_t field,
							  struct sched_cpu *cpu)
{
	struct sched_task *task = task_table__find(table, (s32)hit__number(hit, field + 1), cpu);
	struct cursor comm = format_field__bytes(hit->fields[field], hit->sample.raw);
	const size_t size = sizeof(task->raw_comm);

	if (comm.left >= size ? memcmp(comm.next, task->raw_comm, size) != 0 :
				comm.left && memcmp(comm.next, task->raw_comm, comm.left) != 0) {
		memcpy(task->raw_comm, comm.next, min(comm.left, size));
		task_table__rename(table, task, hit, field);
	}
	return task;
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
