/* SPDX-License-Identifier: GPL-2.0-or-later */
/* The traced tasks, with their names, their time off the CPU and their open calls. It starts
 * zeroed. */
#pragma once

#include "ftrace/records.h"

#define FTRACE_COMM_SIZE 16

struct open_call {
	u64 address, start;
	u64 off_cpu; /* the task's, at the start */
	s64 depth;   /* the kernel's */
	u32 inner;   /* the level of the calls that it makes */
	bool is_shown;
	bool in_root, is_pruned; /* it is, or is inside, a function of -G or of -g */
};

struct ftrace_task {
	char comm[FTRACE_COMM_SIZE]; /* empty until it is known */
	bool has_exited;
	u64 off_cpu, switched_out;
	u32 overrun; /* the kernel's count, as last seen */
	VEC(struct open_call) calls;
};

struct ftrace_tasks {
	struct hashmap by_key;
	u64_vec exited; /* the keys of those that are yet to be freed */
	u64 gap_end;	/* of the latest loss, or 0 */
	u64 started;	/* by the traced tasks */
};

/* It holds until the next record is applied. */
struct ftrace_task *ftrace_tasks__get(struct ftrace_tasks *tasks, int pid, int cpu);
/* It is read from /proc if no record has given it, and may hold any bytes. */
const char *ftrace_tasks__comm(struct ftrace_tasks *tasks, int pid, int cpu);
/* Takes what a record says of tasks, if anything. */
void ftrace_tasks__apply(struct ftrace_tasks *tasks, const struct ftrace_record *record);
void ftrace_tasks__free(struct ftrace_tasks *tasks);
