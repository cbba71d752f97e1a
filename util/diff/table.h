/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * The rows of one event of the baseline, with what the comparison with each later side has for
 * them. It starts zeroed, and borrows from the comparisons.
 */
#pragma once

#include "diff/comparison.h"

struct diff_row {
	const struct pair *any;	   /* of ->pairs, for the cells and the baseline */
	const struct pair **pairs; /* by comparison; NULL where neither side has the row */
	u32 index;		   /* before they are sorted */
};

struct diff_table {
	const struct event_comparison *any;	/* of ->events; NULL if the event has no pair */
	const struct event_comparison **events; /* by comparison; NULL where it has none */
	VEC(struct diff_row) rows;		/* those that are shown, in their order */
	struct arena arena;
};

#define AUTO_DIFF_TABLE GUARD(diff_table__free)

/* With -c cycles there is a row for each block. */
void diff_table__make(struct diff_table *table, const struct comparisons *comparisons,
		      const struct event *event, const struct comparison_options *options);
void diff_table__free(struct diff_table *table);
