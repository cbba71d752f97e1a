/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * The results of one interval: a row for each function and each group of its calls. It starts
 * zeroed except for ->plan, and owns the rest.
 */
#pragma once

#include "analysis/latency/histogram.h"
#include "analysis/latency/plan.h"
#include "output/rows.h"

struct call_group {
	u32 function;
	u32 labels[SIDE_COUNT]; /* their ids plus one; 0 for none */
};

struct latency_row {
	struct call_group group;
	struct histogram durations;
	u64 unfinished;	     /* calls that never returned, or had not by the end */
	u64 lost_tail_calls; /* those that left by STEP_LOST_TAIL_CALL */
	u64 reentered;	     /* those that a tail call made in the frame of an earlier one */
};

struct latency_table {
	const struct latency_plan *plan;

	struct intern_table labels, groups;
	VEC(struct latency_row) rows; /* by the id of the group */
};

/*
 * A group of calls is known by a label from each side: its items of --by, each ending in a tab. A
 * label may be NULL. The row holds until the next call.
 */
struct latency_row *latency_table__row(struct latency_table *table, u32 function,
				       const char *entry_label, const char *end_label);
/* Appends the value that these labels have for the item of --by with this index. */
void call_labels__item(const struct latency_plan *plan, const char *const labels[SIDE_COUNT],
		       size_t index, struct buf *out);
/* Prints the rows, and starts a new interval. */
struct error *latency_table__print(struct latency_table *table, bool with_histograms,
				   struct rows *rows);
void latency_table__free(struct latency_table *table);
