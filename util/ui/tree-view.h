/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * The rows of a table with the parts of their call graphs that are unfolded, as a flat list. What
 * is unfolded is remembered by a hash of its text and its parents', so it outlasts the rows. It
 * starts zeroed but for ->table.
 */
#pragma once

#include "calltree/calltree.h"

struct tree_item {
	enum {
		ITEM_ROW,
		ITEM_CALLERS,
		ITEM_CALLEES,
		ITEM_BRANCH, /* the first frame of a node */
		ITEM_FRAME,  /* a later one */
	} kind;
	u32 depth;
	u32 location;
	u64 key; /* that hash, which is stable across refreshes */
	const struct row *row;
	u64 period;
	bool can_unfold, is_unfolded;
};

struct tree_view {
	struct table *table;
	double threshold; /* smaller branches, in percent of their row, are left out */
	VEC(struct tree_item) items;
	struct hashmap folds; /* enum fold, by the key of an item */
	struct hashmap trees; /* by the key of an item */
};

/* @levels is empty unless the rows are a hierarchy. */
void tree_view__list(struct tree_view *tree_view, const row_vec *rows, const u32_vec *levels);
/* Call tree_view__list() again after any of these. */
void tree_view__fold(struct tree_view *tree_view, const struct tree_item *item, bool unfolds);
void tree_view__unfold_all(struct tree_view *tree_view, const struct tree_item *item);
void tree_view__fold_all(struct tree_view *tree_view);
/* For when the table has new rows. */
void tree_view__drop_trees(struct tree_view *tree_view);
void tree_view__free(struct tree_view *tree_view);
