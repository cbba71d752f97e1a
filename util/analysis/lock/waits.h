/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * Pairs the events that begin and end each thread's waits for locks, and adds them to the totals.
 * It starts zeroed but for the members above the gap.
 */
#pragma once

#include "analysis/analysis.h"
#include "analysis/lock/holders.h"
#include "analysis/lock/stats.h"

struct lock_waits {
	struct analysis *analysis;
	struct lock_stats *stats;
	struct lock_holders *holders; /* of a live run, or NULL */
	bool lacks_cpus;	      /* a waiter that sleeps may go where it is not recorded */

	struct hashmap by_thread; /* struct thread_waits */
	struct hashmap held;	  /* by lockdep's address: struct holding */
	struct buf text;
	u64 last_time;
};

/* For lock:contention_begin and lock:contention_end, or for the four events of lockdep. */
struct consumer lock_waits__consumer(struct lock_waits *waits, bool of_lockdep);
/* Warns of a long wait that has no end in the recording, since no table has it. */
void lock_waits__warn_unfinished(const struct lock_waits *waits);
void lock_waits__free(struct lock_waits *waits);
