/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * Adds up what each row of a table gets from the stacks that it is a caller in. Each thread has its
 * own, for its share of the buckets. It starts zeroed except for its first group of members.
 */
#pragma once

#include "base/hashmap.h"
#include "profile/counts.h"

#define NO_ROW UINT32_MAX

struct row_credit {
	struct weight weight;
	u32 max_depth;	 /* of the row's call graph */
	u32 last_bucket; /* plus one; so that a recursive function counts once for each stack */
};

struct callers {
	const struct counts *counts;
	bool callee_first;
	/* Gives the index of the row of the group's first event, or NO_ROW. Each is asked for once.
	 */
	u32 (*find_row)(void *context, u32 event, u32 sample_tuple, u32 location);
	void *context;

	VEC(struct row_credit) credits; /* by row */
	VEC(struct caller_row) by_location;
	struct hashmap rows; /* plus one, by tuple and location */
};

/* The row of the bucket's own location gets nothing, since it has had the whole stack. @member is
 * the place of its event in its group. */
void callers__add(struct callers *callers, u32 bucket, u32 sample_tuple, u32 member);
void callers__free(struct callers *callers);
