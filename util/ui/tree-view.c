// SPDX-License-Identifier: GPL-2.0-or-later
#include "ui/tree-view.h"

enum fold {
	FOLD_DEFAULT,
	FOLD_CLOSED,
	FOLD_OPEN,
	FOLD_ALL_OPEN, /* and so is what is below it, by default */
};

struct tree {
	struct calltree builder;
	struct call_node root;
};

static u64 child_key(u64 parent, const char *text)
{
	return hash__u64(parent + 1) + hash__bytes(text, strlen(text));
}

static u64 row_key(const struct table *table, const struct row *row, u32 level)
{
	u64 key = row->event;

	vec__for_each(column, &table->hist->columns->all)
		if (!column->type->metric && column->level <= level)
			key = child_key(key, table__text(table, row, column));
	return key;
}

/* Adds an item, and says how it is folded. */
static enum fold add(struct tree_view *tree_view, struct tree_item item, enum fold fallback)
{
	enum fold fold = hashmap__get(&tree_view->folds, item.key) ?: fallback;

	item.is_unfolded = item.can_unfold && fold != FOLD_CLOSED;
	vec__push(&tree_view->items, item);
	return item.is_unfolded ? fold : FOLD_CLOSED;
}

static void add_branches(struct tree_view *tree_view, struct tree *tree,
			 const struct call_node *parent, struct tree_item above, enum fold fold)
{
	for (const struct call_node *node = parent->children;
	     node < parent->children + parent->child_count; node++) {
		struct tree_item item = { ITEM_BRANCH,
					  above.depth + 1,
					  *node->frames,
					  child_key(above.key,
						    calltree__frame_name(&tree->builder, node, 0)),
					  above.row,
					  node->total.period,
					  .can_unfold = node->length > 1 || node->child_count };
		enum fold own = add(tree_view, item, fold == FOLD_ALL_OPEN ? fold : FOLD_CLOSED);

		if (own == FOLD_CLOSED)
			continue;
		for (u32 i = 1; i < node->length; i++)
			add(tree_view,
			    (struct tree_item){ ITEM_FRAME, item.depth + 1, node->frames[i],
						item.key + i, above.row, .period = item.period },
			    FOLD_CLOSED);
		add_branches(tree_view, tree, node, item, own);
	}
}

static struct tree *tree_of(struct tree_view *tree_view, const struct tree_item *item)
{
	struct tree *tree = hashmap__get_pointer(&tree_view->trees, item->key);

	if (tree)
		return tree;
	tree = xcalloc(1, sizeof(*tree));
	tree->builder.table = tree_view->table;
	u32 number = calltree__add_root(&tree->builder,
					(u64)((double)item->period * tree_view->threshold / 100));

	calltree__build_around(&tree->builder, item->row, item->kind == ITEM_CALLERS);
	tree->root = calltree__root(&tree->builder, number);
	hashmap__set_pointer(&tree_view->trees, item->key, tree);
	return tree;
}

static void add_tree(struct tree_view *tree_view, struct tree_item item, int kind, enum fold fold)
{
	item.kind = kind;
	item.depth++;
	item.key = child_key(item.key, kind == ITEM_CALLERS ? "callers" : "callees");

	struct tree *tree = tree_of(tree_view, &item);

	if (tree->root.child_count && (fold = add(tree_view, item, fold)) != FOLD_CLOSED)
		add_branches(tree_view, tree, &tree->root, item, fold);
}

/* Adds the rows from *@next on that are at this level, with what is unfolded under them. */
static void add_rows(struct tree_view *tree_view, const row_vec *rows, const u32_vec *levels,
		     size_t *next, u32 level, enum fold fallback)
{
	while (*next < rows->len && (!levels->len || levels->items[*next] == level)) {
		const struct row *row = rows->items[(*next)++];
		bool has_rows = *next < levels->len && levels->items[*next] > level;
		struct tree_item item = { ITEM_ROW,
					  level,
					  row->location,
					  row_key(tree_view->table, row, level),
					  row,
					  row__period(row),
					  .can_unfold = has_rows || row->max_depth };
		enum fold fold = add(tree_view, item, fallback);

		if (fold == FOLD_CLOSED) {
			while (*next < levels->len && levels->items[*next] > level)
				++*next;
		} else if (has_rows) {
			add_rows(tree_view, rows, levels, next, level + 1,
				 fold == FOLD_ALL_OPEN ? fold : FOLD_CLOSED);
		} else {
			add_tree(tree_view, item, ITEM_CALLERS, fold);
			if (tree_view->table->hist->children)
				add_tree(tree_view, item, ITEM_CALLEES, fold);
		}
	}
}

void tree_view__list(struct tree_view *tree_view, const row_vec *rows, const u32_vec *levels)
{
	tree_view->items.len = 0;
	add_rows(tree_view, rows, levels, &(size_t){ 0 }, 0, FOLD_CLOSED);
}

void tree_view__fold(struct tree_view *tree_view, const struct tree_item *item, bool unfolds)
{
	hashmap__set(&tree_view->folds, item->key, unfolds ? FOLD_OPEN : FOLD_CLOSED);
}

void tree_view__unfold_all(struct tree_view *tree_view, const struct tree_item *item)
{
	const struct tree_item *end = tree_view->items.items + tree_view->items.len;

	hashmap__set(&tree_view->folds, item->key, FOLD_ALL_OPEN);
	for (const struct tree_item *below = item + 1; below < end && below->depth > item->depth;
	     below++)
		hashmap__set(&tree_view->folds, below->key, FOLD_ALL_OPEN);
}

void tree_view__fold_all(struct tree_view *tree_view)
{
	hashmap__free(&tree_view->folds);
}

void tree_view__drop_trees(struct tree_view *tree_view)
{
	hashmap__for_each(entry, &tree_view->trees) {
		calltree__free(&((struct tree *)entry->pointer)->builder);
		free(entry->pointer);
	}
	hashmap__free(&tree_view->trees);
}

void tree_view__free(struct tree_view *tree_view)
{
	tree_view__drop_trees(tree_view);
	hashmap__free(&tree_view->folds);
	vec__free(&tree_view->items);
}
