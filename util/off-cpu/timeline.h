/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Follows all measured threads through the records, which it must be given in time order. */
#pragma once

#include "machine/machine.h"
#include "off-cpu/thread-time.h"

/* It starts zeroed except for its first group of members, owns the rest, and must not move. */
struct timeline {
	struct time_writer writer;
	bool follows_forks;
	bool has_kernel_tids; /* else a thread's is learnt from its first switch */

	u64 known_from; /* the records before this time may be incomplete; may be NOT_YET */
	struct machine machine;
	VEC(struct mmap_record) files; /* by dso index: a mapping of it, without the path */
	struct hashmap threads;	       /* of struct thread_time, by tid */
	struct hashmap tids;	       /* by the tid in the first pid namespace */
	int_vec running;	       /* by CPU: the tid that was last seen there */
};

#define NOT_YET UINT64_MAX

void timeline__init(struct timeline *timeline);
/* From @time on, all records are there. */
void timeline__start(struct timeline *timeline, u64 time);
/* Adds a thread that was there before, unless it is known. */
void timeline__add_thread(struct timeline *timeline, s32 pid, s32 tid);
/* A sample or a SWITCH record of one of the input events. */
void timeline__add_input(struct timeline *timeline, const struct record *record);
/* Any other record. The samples that must precede it are written. */
void timeline__add_record(struct timeline *timeline, const struct record *record);
/* Records were lost in this span, so nothing of it is counted. */
void timeline__skip(struct timeline *timeline, u64 start, u64 end);
/* Writes what has piled up, so that a recorder that is killed loses little. */
void timeline__checkpoint(struct timeline *timeline, u64 time);
/* Writes all time up to @time, as for the end of a file. */
void timeline__write_all(struct timeline *timeline, u64 time);
void timeline__free(struct timeline *timeline);
