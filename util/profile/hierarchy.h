/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * The rows of a table as a tree, with a level for each key. A row above the last level is the sum
 * of those below it. It starts zeroed, and owns those sums.
 */
#pragma once

#include "profile/table.h"

struct hierarchy {
	row_vec rows;	/* sorted, each before those below it */
	u32_vec levels; /* of each of them */
	struct arena arena;
};

#define AUTO_HIERARCHY GUARD(hierarchy__free)

/* @leaves are rows of one group. A row below @least is left out, with all under it. */
void hierarchy__build(struct hierarchy *hierarchy, const struct table *table, const row_vec *leaves,
		      struct row_threshold least);
void hierarchy__free(struct hierarchy *hierarchy);
