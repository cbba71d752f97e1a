// SPDX-License-Identifier: GPL-2.0-or-later
#include "analysis/trace/task.h"

struct traced_task *traced_tasks__add(struct traced_tasks *tasks, s32 pid, s32 tid,
				      struct descriptor_table *descriptors)
{
	struct traced_task *task = xmalloc(sizeof(*task));

	*task = (struct traced_task){ pid, tid, .descriptors = descriptors };
	hashmap__set_pointer(&tasks->by_tid, (u32)tid, task);
	return task;
}

struct traced_task *traced_tasks__adopt(struct traced_tasks *tasks, s32 pid, s32 tid)
{
	struct traced_task *first = traced_tasks__find(tasks, pid);

	first = first ?: traced_tasks__add(tasks, pid, pid, descriptor_table__new());
	if (tid == pid)
		return first;
	return traced_tasks__add(tasks, pid, tid, descriptor_table__get(first->descriptors));
}

void traced_tasks__promote(struct traced_tasks *tasks, struct traced_task *task)
{
	hashmap__remove(&tasks->by_tid, (u32)task->tid);
	task->tid = task->pid;
	hashmap__set_pointer(&tasks->by_tid, (u32)task->tid, task);
}

void traced_task__update_comm(struct traced_task *task, struct threads *threads)
{
	const char *comm =
		threads__comm(threads, threads__get(threads, task->pid, task->tid)->comm);
	size_t length = strnlen(comm, sizeof(task->comm) - 1);

	memcpy(task->comm, comm, length);
	task->comm[length] = '\0';
}

void traced_task__end_call(struct traced_task *task)
{
	for (size_t i = 0; i < SYSCALL_ARGUMENTS; i++)
		if (task->call.files[i])
			file_name__put(task->call.files[i]);
	task->call = (struct call){ .memory = task->call.memory };
	task->entry_is_printed = false;
}

static void free_task(struct traced_task *task)
{
	traced_task__end_call(task);
	user_memory__free(&task->call.memory);
	descriptor_table__put(task->descriptors);
	free(task);
}

void traced_tasks__remove(struct traced_tasks *tasks, struct traced_task *task)
{
	hashmap__remove(&tasks->by_tid, (u32)task->tid);
	free_task(task);
}

void traced_tasks__free(struct traced_tasks *tasks)
{
	hashmap__for_each(entry, &tasks->by_tid)
		free_task(entry->pointer);
	hashmap__free(&tasks->by_tid);
}
