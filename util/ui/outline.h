/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * The rows of a table with the parts of their call graphs that are unfolded, as a flat list. What
 * is unfolded is remembered by name, so it outlasts the rows. It starts zeroed but for ->table.
 */
#pragma once

#include "profile/calltree.h"

struct item {
	enum {
		ITEM_ROW,
		ITEM_CALLERS,
		ITEM_CALLEES,
		ITEM_BRANCH, /* the first frame of a node */
		ITEM_FRAME,  /* a later one */
	} kind;
	u32 depth;
	u32 location;
	u64 name; /* the same in every outline that has this item */
	const struct row *row;
	u64 period;
	bool can_unfold, is_unfolded;
};

struct outline {
	struct table *table;
	double threshold; /* smaller branches, in percent of their row, are left out */
	VEC(struct item) items;
	struct hashmap folds; /* what the user chose, by name */
	struct hashmap trees; /* by name */
};

void outline__list(struct outline *outline, const row_vec *rows);
/* The outline must be listed again after any of these. */
void outline__fold(struct outline *outline, const struct item *item, bool unfolds);
void outline__unfold_all(struct outline *outline, const struct item *item);
void outline__fold_all(struct outline *outline);
/* For when the table has new rows. */
void outline__drop_trees(struct outline *outline);
void outline__free(struct outline *outline);
