/* SPDX-License-Identifier: GPL-2.0-or-later */
/* The threads of a recording, their names and their address spaces. The table owns them. */
#pragma once

#include "base/hashmap.h"
#include "base/intern.h"
#include "data/records.h"
#include "machine/map.h"

struct thread {
	s32 pid, tid;
	u32 comm; /* see threads__comm() */
	u32 task; /* plus one; see threads__task() */
	bool named, exited;
	bool is_stale; /* the next gc__finish() may free it */
	u64 exit_time; /* 0 if it is alive, or the time is not known */
	struct address_space *space;
	/* Call chains inside execve() still have the old program's user frames. */
	struct address_space *before_exec;
};

/* One life of a thread id. It outlasts its thread, since rows refer to it. */
struct task {
	s32 tid;
	u32 comm; /* the last */
};

typedef VEC(struct task) task_vec;

/* A task is still sampled in the kernel after PERF_RECORD_EXIT, while its memory is freed. */
#define EXIT_LINGER_NS 5000000000ULL

/* The limit on the maps of all live processes together. Each fork copies its parent's. */
#define MAPPINGS_MAX 4000000

struct task_exit {
	s32 tid;
	u64 time;
};

struct threads {
	struct hashmap by_tid;
	struct thread *last_found;
	struct intern_table comms;
	struct hashmap later_names; /* from a placeholder such as ":1234" to the name it then got */
	task_vec tasks;
	/*
	 * Set it only if records come in time order: a tid seen after its EXIT is then a new task.
	 */
	bool detects_tid_reuse;
	struct map_history history;
	VEC(struct task_exit) exits; /* in time order, until they are retired */
	size_t copied;		     /* mappings, since they were last counted */
	bool is_full; /* there were more than MAPPINGS_MAX, and forks no longer copy any */
};

struct thread *threads__look_up(struct threads *threads, s32 pid, s32 tid);

/* Creates the thread if it is new. */
static inline struct thread *threads__get(struct threads *threads, s32 pid, s32 tid)
{
	struct thread *last = threads->last_found;

	return last && last->tid == tid && last->pid == pid ? last :
							      threads__look_up(threads, pid, tid);
}

/* The thread that did something at @time, which cannot be one that had ended by then. */
struct thread *threads__get_alive(struct threads *threads, s32 pid, s32 tid, u64 time);
struct thread *threads__check_sampled(struct threads *threads, struct thread *thread, u64 time,
				      bool in_user_code);

/* The same for a sample. */
static inline struct thread *threads__get_sampled(struct threads *threads, s32 pid, s32 tid,
						  u64 time, bool in_user_code)
{
	struct thread *thread = threads__get(threads, pid, tid);

	if (unlikely(thread->exited || thread->before_exec || thread->space->end_time))
		return threads__check_sampled(threads, thread, time, in_user_code);
	return thread;
}

/* An index into ->tasks. */
static inline u32 threads__task(struct threads *threads, struct thread *thread)
{
	if (unlikely(!thread->task)) {
		vec__push(&threads->tasks, { thread->tid, thread->comm });
		thread->task = threads->tasks.len;
	}
	return thread->task - 1;
}

/* Sets the comm that an unnamed thread's placeholder resolves to, ahead of its COMM record. */
void threads__set_future_comm(struct threads *threads, const struct thread *thread,
			      const char *comm);
/* Applies a COMM, FORK or EXIT record. Returns false if it is too short. */
bool threads__apply(struct threads *threads, const struct record *record);
/* Drops ->before_exec, once the new program has started to run. */
void threads__finish_exec(struct threads *threads, struct thread *thread);
void threads__forget(struct threads *threads, s32 tid);
/* Their names and tasks stay, and later mappings get later generations. */
void threads__forget_all(struct threads *threads);
/* Frees the threads that can no longer be sampled at @now, and the history of all mappings. */
void threads__retire(struct threads *threads, u64 now);
/* The name that an id stands for, safe for a terminal. */
const char *threads__comm(const struct threads *threads, u32 comm);
void threads__free(struct threads *threads);
