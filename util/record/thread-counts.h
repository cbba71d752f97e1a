/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * For record -s. The kernel writes a PERF_RECORD_READ when a task that inherited a counter ends.
 * This adds one for each task that the counters were opened on. It starts zeroed.
 */
#pragma once

#include "measure/source.h"

struct thread_counts {
	struct hashmap pids; /* by tid */
	int_vec fds;
	/* By a counter's id: the sums of the count and the two times of the kernel's records. */
	struct hashmap inherited[3];
	bool child_has_ended; /* any task that inherited the counters */
	bool kernel_reports;  /* there has been a record for one */
};

/* Call it between source__open() and source__start(). */
void thread_counts__open(struct thread_counts *counts, const struct source *source);
/* For each batch. The last one gains the records. */
void thread_counts__update(struct thread_counts *counts, struct source *source);
void thread_counts__close(struct thread_counts *counts);
