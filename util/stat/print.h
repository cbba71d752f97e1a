/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Counts in perf stat's three layouts: a table, separated fields and JSON lines. */
#pragma once

#include "base/buf.h"
#include "stat/results.h"

struct count_layout {
	const char *separator; /* NULL for the table */
	bool json;
	bool group_digits; /* in the table, as the user's locale does */
	bool with_spread;
};

/* These append to @out. */
void count_print__totals(struct buf *out, const struct count_layout *layout,
			 const struct results *counts);
/* Intervals are numbered from 0. @time is the nanoseconds since the first began. */
void count_print__interval(struct buf *out, const struct count_layout *layout,
			   const struct results *counts, u64 number, u64 time);
