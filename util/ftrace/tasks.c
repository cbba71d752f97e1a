// SPDX-License-Identifier: GPL-2.0-or-later
#include "ftrace/tasks.h"

#include <stdio.h>

#include "sys/procfs.h"

/* A task still makes calls after its exit event, so it is freed only after this many others. */
#define EXITED_KEPT 4096UL

struct ftrace_task *ftrace_tasks__get(struct ftrace_tasks *tasks, int pid, int cpu)
{
	u64 key = ftrace_task_key(pid, cpu);
	struct ftrace_task *task = hashmap__get_pointer(&tasks->by_key, key);

	if (!task) {
		task = xcalloc(1, sizeof(*task));
		hashmap__set_pointer(&tasks->by_key, key, task);
	}
	return task;
}

const char *ftrace_tasks__comm(struct ftrace_tasks *tasks, int pid, int cpu)
{
	struct ftrace_task *task = ftrace_tasks__get(tasks, pid, cpu);

	if (!*task->comm) {
		AUTO_ARENA struct arena arena = {};
		struct proc_task found;

		snprintf(task->comm, sizeof(task->comm), "%s",
			 !pid					? "<idle>" :
			 procfs__read_task(pid, &arena, &found) ? found.comm :
								  "<...>");
	}
	return task->comm;
}

static void free_task(struct ftrace_task *task)
{
	if (task)
		vec__free(&task->calls);
	free(task);
}

static void forget(struct ftrace_tasks *tasks, u64 key)
{
	free_task(hashmap__get_pointer(&tasks->by_key, key));
	hashmap__remove(&tasks->by_key, key);
}

static void set_comm(struct ftrace_tasks *tasks, const struct ftrace_record *record)
{
	int pid = record->fields[TASK_PID] ? (int)ftrace_record__number(record, TASK_PID) :
					     record->context.pid;
	struct cursor comm = format_field__bytes(record->fields[TASK_COMM], record->raw->bytes);

	/* The pid may have been another task's. */
	if (record->kind == FTRACE_NEW_TASK)
		forget(tasks, ftrace_task_key(pid, record->context.cpu));
	/* A later name may be among the records that another CPU has lost. */
	if (record->context.time < tasks->gap_end)
		comm.left = 0;
	snprintf(ftrace_tasks__get(tasks, pid, record->context.cpu)->comm, FTRACE_COMM_SIZE, "%.*s",
		 (int)cursor__text_length(comm), (const char *)comm.next ?: "");
}

static void note_exit(struct ftrace_tasks *tasks, const struct ftrace_context *context)
{
	u64_vec *exited = &tasks->exited;

	ftrace_tasks__get(tasks, context->pid, context->cpu)->has_exited = true;
	vec__push(exited, ftrace_task_key(context->pid, context->cpu));
	if (exited->len < 2 * EXITED_KEPT)
		return;
	for (size_t i = 0; i < EXITED_KEPT; i++) {
		const struct ftrace_task *task =
			hashmap__get_pointer(&tasks->by_key, exited->items[i]);

		if (task && task->has_exited)
			forget(tasks, exited->items[i]);
		exited->items[i] = exited->items[i + EXITED_KEPT];
	}
	exited->len = EXITED_KEPT;
}

static struct ftrace_task *task_in(const struct ftrace_tasks *tasks,
				   const struct ftrace_record *record, int field)
{
	return hashmap__get_pointer(
		&tasks->by_key,
		ftrace_task_key((int)ftrace_record__number(record, field), record->context.cpu));
}

static void note_switch(const struct ftrace_tasks *tasks, const struct ftrace_record *record)
{
	struct ftrace_task *from = task_in(tasks, record, SWITCH_FROM),
			   *to = task_in(tasks, record, SWITCH_TO);

	if (from)
		from->switched_out = record->context.time;
	if (to && to->switched_out) {
		to->off_cpu += record->context.time - to->switched_out;
		to->switched_out = 0;
	}
}

/* Any task may have been renamed. */
static void forget_comms(struct ftrace_tasks *tasks, const struct raw_record *loss)
{
	tasks->gap_end = max(tasks->gap_end, loss->gap_end);
	hashmap__for_each(entry, &tasks->by_key)
		*((struct ftrace_task *)entry->pointer)->comm = '\0';
}

void ftrace_tasks__apply(struct ftrace_tasks *tasks, const struct ftrace_record *record)
{
	tasks->started += record->kind == FTRACE_NEW_TASK;
	if (record->kind == FTRACE_NEW_TASK || record->kind == FTRACE_RENAME)
		set_comm(tasks, record);
	else if (record->kind == FTRACE_TASK_EXIT)
		note_exit(tasks, &record->context);
	else if (record->kind == FTRACE_SWITCH)
		note_switch(tasks, record);
	else if (record->kind == FTRACE_LOSS)
		forget_comms(tasks, record->raw);
}

void ftrace_tasks__free(struct ftrace_tasks *tasks)
{
	hashmap__for_each(entry, &tasks->by_key)
		free_task(entry->pointer);
	hashmap__free(&tasks->by_key);
	vec__free(&tasks->exited);
}
