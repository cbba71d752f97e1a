/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * Reads ftrace's ring buffers, a page of each at a time, and merges their records by time. The
 * kernel overwrites the oldest records of a full buffer, and marks the next page that is read. It
 * starts zeroed.
 */
#pragma once

#include "base/cursor.h"
#include "sys/tracefs.h"

struct raw_record {
	u64 time;
	int cpu;
	struct cursor bytes; /* valid until the next record is asked for */
	/* If it is not 0, this stands for the records that were lost from ->time until then. */
	u64 gap_end;
	u64 lost; /* how many, or 0 if the kernel does not say */
};

struct ftrace_buffer;

struct ftrace_buffers {
	VEC(struct ftrace_buffer *) all;
	VEC(struct ftrace_buffer *) heap; /* those that have a record, the earliest first */
	bool top_is_used;		  /* the first one's record has been handed out */
};

/* Adds those of a tracefs directory. A CPU may be offline, and come online later. */
struct error *ftrace_buffers__open(struct ftrace_buffers *buffers, const struct tracefs *dir,
				   const int_vec *cpus);
/* Looks into the buffers that were empty. All records up to the time of this call can then be had.
 */
struct error *ftrace_buffers__refill(struct ftrace_buffers *buffers);
/* Sets *@record to the earliest, or to NULL if there is none up to the time @until. */
struct error *ftrace_buffers__next(struct ftrace_buffers *buffers, u64 until,
				   const struct raw_record **record);
void ftrace_buffers__close(struct ftrace_buffers *buffers);
