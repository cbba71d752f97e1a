/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * Samples with no stack, on their way into counts. They are mostly spread over more addresses than
 * the CPU's cache holds, so looking each one up is slow. Here they are only appended to a list for
 * their key and dso. Each list is later sorted and walked beside the dso's symbols, which makes no
 * more locations than the report tells apart. The order of the samples is lost. It starts zeroed
 * except for its first group of members.
 */
#pragma once

#include "profile/counts.h"
#include "replay/quality.h"

/* What the rows and graphs of a report tell apart. */
enum granularity {
	BY_ADDRESS,
	BY_FUNCTION, /* and by address where there is none */
	BY_DSO,
};

struct address_list {
	struct dso *dso;
	u64_vec samples;     /* the lower half of the address, above the period */
	VEC(u64_vec) joined; /* more of the same, from other threads */
};

struct address_counts {
	struct locations *locations;
	struct counts *counts;
	enum granularity granularity;
	struct quality quality; /* only its ->parent is the caller's to set */

	struct intern_table names; /* of the lists: the dso, the upper half and the key */
	VEC(struct address_list) lists;
	u32_vec name;
	u32 recent[64]; /* by the dso's index: the list that it may have been in last */
	size_t sample_count;
};

void address_counts__add(struct address_counts *addresses, const u32 *key, struct dso_address at,
			 u64 period);
/* Takes over the samples of another thread's, and frees that. */
void address_counts__join(struct address_counts *addresses, struct address_counts *other);
/* Counts what is left on every CPU, and frees it. No other thread may be using the locations. */
void address_counts__finish(struct address_counts *addresses);
