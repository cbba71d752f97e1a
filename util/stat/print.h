/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Counts in perf stat's three layouts: a table, separated fields and JSON lines. */
#pragma once

#include "stat/lines.h"

/* What the table of totals says besides the counts. */
struct count_summary {
	const char *const *command; /* the title in place of the target's; may be NULL */
	const u64_vec *run_times;   /* in nanoseconds, to be listed; may be NULL */
	bool follows_intervals;
};

/* These append to @out. */
void count_print__totals(struct buf *out, const struct count_layout *layout,
			 const struct results *counts, struct count_summary summary);
/* Intervals are numbered from 0. @time is the nanoseconds since the first began. */
void count_print__interval(struct buf *out, const struct count_layout *layout,
			   const struct results *counts, u64 number, u64 time);
