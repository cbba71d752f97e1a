/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Tasks and their mappings, from /proc. Results live in the arena that is passed in. */
#pragma once

#include "base/arena.h"
#include "base/error.h"
#include "base/vec.h"

struct proc_task {
	int pid, parent_pid;
	u32 uid;
	const char *comm;
	int own_pid;	     /* in its own pid namespace */
	u64 ignored_signals; /* signal N is bit N - 1 */
};

/* Times are in nanoseconds, and as coarse as the clock's ticks. */
struct proc_stat {
	int parent_pid, session;
	bool waits_for_disk; /* its main thread is in state D */
	bool is_asleep;	     /* or in state S */
	bool has_reaped;     /* a child */
	u64 cpu_time;	     /* with that of the children that it has reaped */
	u64 started;	     /* by the wall clock */
};

struct proc_mapping {
	u64 start, end, offset, inode;
	u32 major, minor;
	int protection; /* PROT_ bits */
	bool shared;
	const char *path; /* empty if anonymous */
};

typedef VEC(struct proc_mapping) proc_mapping_vec;

void procfs__list_processes(int_vec *pids);
/* Appends nothing for a process that is gone. */
void procfs__list_threads(int pid, int_vec *tids);
/* Returns false for a task that is gone. */
bool procfs__read_task(int tid, struct arena *arena, struct proc_task *task);
bool procfs__read_stat(int pid, struct proc_stat *stat);
/* Once the main thread has ended, only another shows the process's files and mappings. */
int procfs__live_thread(int pid);
/* Whether a thread, or with @whole_process all those of its process, is gone or a zombie. */
bool procfs__has_ended(int tid, bool whole_process);
struct error *procfs__read_mappings(int pid, struct arena *arena, proc_mapping_vec *mappings);
/* Past @deadline, by clock__now(), it fails with ETIMEDOUT and leaves those that it has read. */
struct error *procfs__read_mappings_until(int pid, u64 deadline, struct arena *arena,
					  proc_mapping_vec *mappings);

struct error *procfs__check_mounted(void);
