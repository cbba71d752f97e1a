/* SPDX-License-Identifier: GPL-2.0-or-later */
/* A traced thread with its call in progress, and the table that owns all of them. */
#pragma once

#include "machine/thread.h"
#include "syscall/call.h"

#define TASK_COMM_SIZE 72 /* for 16 bytes that are all escaped */

struct traced_task {
	s32 pid, tid;
	char comm[TASK_COMM_SIZE];
	struct call call;		      /* its ->syscall is NULL between calls */
	struct descriptor_table *descriptors; /* a reference */
	bool is_32_bit;			      /* by its mappings */
	bool has_execed;		      /* and has yet to return from that */
	bool entry_is_printed;
	u64 losses;			/* the tracer's, when it last saw the task */
	struct thread_summary *summary; /* not owned; NULL until it has a call there */
};

/* It starts zeroed. */
struct traced_tasks {
	struct hashmap by_tid;
};

static inline struct traced_task *traced_tasks__find(const struct traced_tasks *tasks, s32 tid)
{
	return hashmap__get_pointer(&tasks->by_tid, (u32)tid);
}

/* There must be none with that @tid. It takes over the reference to @descriptors. */
struct traced_task *traced_tasks__add(struct traced_tasks *tasks, s32 pid, s32 tid,
				      struct descriptor_table *descriptors);
/* For a task whose start was not seen. It shares the descriptors of its process's first thread. */
struct traced_task *traced_tasks__adopt(struct traced_tasks *tasks, s32 pid, s32 tid);
/* An exec gives a thread the id of its process. There must be none with that id. */
void traced_tasks__promote(struct traced_tasks *tasks, struct traced_task *task);
void traced_tasks__remove(struct traced_tasks *tasks, struct traced_task *task);
void traced_tasks__free(struct traced_tasks *tasks);

void traced_task__update_comm(struct traced_task *task, struct threads *threads);
/* Leaves the memory alone, which may already be that of the next call. */
void traced_task__end_call(struct traced_task *task);
