/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * The time of one thread. It is told what the thread does, in time order, and writes samples whose
 * periods add up to the time that has passed. A sample's time is the end of what it stands for, so
 * the samples are in order, and the mappings of their stacks are still in place.
 */
#pragma once

#include "machine/thread.h"
#include "off-cpu/events.h"
#include "off-cpu/saved-stack.h"

/* What all threads share. */
struct time_writer {
	const struct off_cpu_events *events;
	struct threads *threads; /* for their mappings */
	u64 threshold;		 /* shorter waits are summed by stack */
	struct buf *out;
};

/* What /proc said of a thread at some time between ->from and ->to. */
struct inspection {
	u64 from, to;		 /* 0 if there is none */
	enum thread_state state; /* THREAD_UNKNOWN if the thread is gone */
	struct saved_stack stack;
};

struct wait_sum {
	u64 hash, length;
	enum thread_state state;
	struct saved_stack stack;
};

/* It starts zeroed except for its first group of members, and owns the rest. */
struct thread_time {
	const struct time_writer *writer;
	s32 pid, tid;
	enum thread_state state;
	u64 since; /* the time before this has been accounted for */

	s32 cpu;	/* where it last ran */
	u32 kernel_tid; /* in the first pid namespace, as tracepoints have it; or 0 */
	bool has_exited;
	bool was_inspected;	      /* during this wait */
	struct inspection inspection; /* waits until the records have reached its time */
	enum thread_state next_state; /* after the switch that has just been sampled */
	struct saved_stack wait_stack;
	VEC(struct wait_sum) sums;
	u64 run_time; /* that no sample stands for yet */
	struct saved_stack run_stack;
};

/* Any sign that it is on a CPU. */
void thread_time__note_running(struct thread_time *thread, u64 time);
void thread_time__add_clock_sample(struct thread_time *thread, const struct sample *sample);
/* It precedes the switch. @next_state is THREAD_UNKNOWN if the sample does not tell. */
void thread_time__add_switch_sample(struct thread_time *thread, const struct sample *sample,
				    enum thread_state next_state);
void thread_time__switch_out(struct thread_time *thread, u64 time, bool is_preempted);
void thread_time__wake(struct thread_time *thread, u64 time);
void thread_time__switch_in(struct thread_time *thread, u64 time);

/* If by @time it is in a wait that is too long to be summed, writes the sums with @earlier. */
void thread_time__write_sums_before_wait(struct thread_time *thread, u64 time, u64 earlier);
/* Writes the sums, and the wait in progress if it has lasted for @least_wait. */
void thread_time__write_waits(struct thread_time *thread, u64 time, u64 least_wait);
/* Writes all its time up to @time, after which its mappings or its name may change. */
void thread_time__write_all(struct thread_time *thread, u64 time);
/* Nothing is known of it until @time. */
void thread_time__forget_state(struct thread_time *thread, u64 time);
/* Whether only /proc can tell its state or its stack. */
bool thread_time__needs_inspection(const struct thread_time *thread);
void thread_time__free(struct thread_time *thread);
