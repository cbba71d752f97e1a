/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * Tells a BPF program whether the current task and CPU belong to the target. A program on a kernel
 * event runs in every task, whatever perf events are open. It starts zeroed, and owns its
 * descriptors.
 */
#pragma once

#include "bpf/emit.h"
#include "event/target.h"

/* The checks use the stack down to here, and registers 0 to 5. */
#define TASK_FILTER_LAST_SLOT (-16)

struct task_filter {
	const struct target *target;
	bool sees_own_ids; /* a program's process ids are ours: this is the first pid namespace */
	u64 namespace_device, namespace_inode;
	int members;
	int_vec fds;
	bool follows_tasks; /* programs on tracepoints add and remove members */
};

/* Without @is_for_kernel, only programs on uprobes may use it. */
struct error *task_filter__open(struct task_filter *filter, const struct target *target,
				bool is_for_kernel);
/* The target's command counts from its exec. */
struct error *task_filter__add_workload(struct task_filter *filter, int pid);
/* These emit a check, and append its jumps for what is not the target's. kperf itself never is. */
void task_filter__check_task(const struct task_filter *filter, bool is_uprobe,
			     instruction_vec *code, jump_vec *outside);
void task_filter__check_cpu(const struct task_filter *filter, instruction_vec *code,
			    jump_vec *outside);
void task_filter__close(struct task_filter *filter);
