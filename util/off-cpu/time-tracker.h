/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Follows all measured threads through the records, which it must be given in time order. */
#pragma once

#include "machine/machine.h"
#include "off-cpu/thread-time.h"

/* It starts zeroed except for its first group of members, owns the rest, and must not move. */
struct time_tracker {
	struct time_writer writer;
	bool follows_forks;
	bool has_kernel_tids; /* else a thread's is learnt from its first switch */

	u64 known_from;	     /* the records before this time may be incomplete; may be NOT_YET */
	u64 now, last_sweep; /* see time_tracker__advance() */
	struct machine machine;
	VEC(struct mmap_record) files; /* by dso index: a mapping of it, without the path */
	struct hashmap threads;	       /* of struct thread_time, by tid */
	struct hashmap tids;	       /* by the tid in the first pid namespace */
	int_vec running;	       /* by CPU: the tid that was last seen there */
};

#define NOT_YET UINT64_MAX

void time_tracker__init(struct time_tracker *tracker);
/* From @time on, all records are there. */
void time_tracker__start(struct time_tracker *tracker, u64 time);
/* Adds a thread that was there before, unless it is known. */
void time_tracker__add_thread(struct time_tracker *tracker, s32 pid, s32 tid);
/*
 * Call it before each record and each checkpoint. A thread's sums of short waits are written as
 * soon as it is in a long one, or they would seem to lie within that.
 */
void time_tracker__advance(struct time_tracker *tracker, u64 time);
/* A sample or a SWITCH record of one of the input events. */
void time_tracker__add_input(struct time_tracker *tracker, const struct record *record);
/* Any other record. The samples that must precede it are written. */
void time_tracker__add_record(struct time_tracker *tracker, const struct record *record);
/* Records were lost in this span, so nothing of it is counted. */
void time_tracker__skip(struct time_tracker *tracker, u64 start, u64 end);
/* Writes what has piled up, so that a recorder that is killed loses little. */
void time_tracker__checkpoint(struct time_tracker *tracker, u64 time);
/* Writes all time up to @time, as for the end of a file. */
void time_tracker__write_all(struct time_tracker *tracker, u64 time);
void time_tracker__free(struct time_tracker *tracker);
