// SPDX-License-Identifier: GPL-2.0-or-later
#include "analysis/sched/task-table.h"

#include "base/text.h"

struct sched_task *task_table__add(struct task_table *table, s32 tid)
{
	struct sched_task *task = arena__alloc(&table->arena, sizeof(*task));
	u64 fork = hashmap__get(&table->forks, (u32)tid);

	*task = (struct sched_task){ .index = table->tasks.len,
				     .tid = tid,
				     .pid = fork ? (s32)(fork >> 32) :
					    tid	 ? -1 :
						   0,
				     .parent = fork ? (s32)fork : -1,
				     .comm = tid ? "" : "swapper",
				     .cpu = -1,
				     .waker_cpu = -1,
				     .wait = NOT_SEEN,
				     .delay = NOT_SEEN,
				     .before_migration = NOT_SEEN };
	vec__push(&table->tasks, task);
	if (tid)
		hashmap__set_pointer(&table->by_tid, (u32)tid, task);
	return task;
}

struct error *task_table__add_cpu(struct task_table *table, s32 id, struct sched_cpu **added)
{
	if ((u32)id >= SCHED_CPUS_MAX)
		return error__new("the recording has an event of CPU %d; the limit is %d CPUs", id,
				  SCHED_CPUS_MAX);
	if ((u32)id >= table->cpus.len)
		vec__resize(&table->cpus, id + 1ULL);
	*added = table->cpus.items[id] = arena__alloc(&table->arena, sizeof(**added));
	**added = (struct sched_cpu){ id, .idle = task_table__add(table, 0) };
	return NULL;
}

const char *task_table__intern(struct task_table *table, const char *name)
{
	return intern__get(&table->names, intern__add_string(&table->names, name));
}

/* Only /proc has the workqueue that a kworker serves in its name. */
void task_table__rename(struct task_table *table, struct sched_task *task, const struct hit *hit,
			size_t field)
{
	const struct thread *thread = hashmap__get_pointer(&hit->threads->by_tid, (u32)task->tid);
	const char *recorded = thread ? threads__comm(hit->threads, thread->comm) : "";
	AUTO_BUF struct buf text = {};

	hit__text(hit, field, &text);

	const char *name = buf__string(&text);
	bool is_worker = starts_with(name, "kworker/") && starts_with(recorded, name);

	task->comm = task_table__intern(table, is_worker ? recorded : name);
	if (thread && task->pid < 0)
		task->pid = thread->pid;
}

void task_table__name_by_thread(struct task_table *table, struct sched_task *task,
				const struct hit *hit)
{
	const char *name =
		threads__comm(hit->threads, threads__get(hit->threads, task->pid, task->tid)->comm);

	if (!streq(task->comm, name))
		task->comm = task_table__intern(table, name);
}

struct sched_task *task_table__running(struct task_table *table, const struct hit *hit, s32 tid,
				       struct sched_cpu *cpu)
{
	struct sched_task *task = task_table__find(table, tid, cpu);

	if (tid == hit->sample.tid && hit->sample.pid >= 0)
		task->pid = hit->sample.pid;
	if (tid && !*task->raw_comm)
		task_table__name_by_thread(table, task, hit);
	return task;
}

void task_table__note_fork(struct task_table *table, const struct record *record)
{
	struct task_record fork;

	if (task_record__decode(record, &fork) && fork.pid)
		hashmap__set(&table->forks, (u32)fork.tid,
			     (u64)(u32)fork.pid << 32 | (u32)fork.parent_tid);
}

void task_table__free(struct task_table *table)
{
	vec__free(&table->tasks);
	vec__free(&table->cpus);
	hashmap__free(&table->by_tid);
	hashmap__free(&table->forks);
	intern__free(&table->names);
	arena__free(&table->arena);
}

void sched_task__describe(const struct sched_task *task, struct rows *rows, const char *key)
{
	if (!rows->is_json)
		return;
	json__begin_object(&rows->json, key);
	json__string(&rows->json, "comm", task->comm);
	json__s64(&rows->json, "tid", task->tid);
	json__end_object(&rows->json);
}
