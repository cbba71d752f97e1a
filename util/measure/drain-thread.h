/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * Threads that only copy the ring buffers into queues in memory, so that they do not overflow while
 * earlier records are being written, resolved or printed. There is one, unless the options ask for
 * more. A drain starts zeroed and must not move.
 */
#pragma once

#include "event/cpu-groups.h"
#include "io/event-loop.h"
#include "measure/rings.h"

/* Zeroed, they are the defaults. */
struct drain_options {
	const char *threads; /* as for cpu_groups__parse() */
	/* Where a thread goes to read a ring buffer. */
	enum {
		AFFINITY_ANY,
		AFFINITY_NODE,
		AFFINITY_CPU
	} affinity;
	u64 priority; /* under SCHED_FIFO, of the threads and of their consumer */
};

struct drain {
	struct rings *rings; /* NULL unless it runs */
	int ready;	     /* an eventfd, readable while records are queued */
	VEC(struct drain_thread *) threads;
	u64 max_queued;	      /* by each thread */
	cpu_group_vec nearby; /* by ->affinity; empty without one */
	int_vec allowed;      /* the CPUs to return to */
};

struct error *drain_options__check(const struct drain_options *options,
				   const struct target *target);
/*
 * With @is_urgent the threads run under SCHED_FIFO, and renice the caller if that falls behind.
 * Both are best effort. Stop the drain even on failure.
 */
struct error *drain__start(struct drain *drain, struct rings *rings, const struct target *target,
			   const struct drain_options *options, bool is_urgent);
/* Replaces @batch by the queued records and those that are still in the ring buffers. */
void drain__take(struct drain *drain, struct buf *batch);
void drain__stop(struct drain *drain);
