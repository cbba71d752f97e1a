// SPDX-License-Identifier: GPL-2.0-or-later
#include "ui/outline.h"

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

static u64 name_after(u64 parent, const char *text)
{
	return hash__u64(parent + 1) + hash__bytes(text, strlen(text));
}

static u64 name_of_row(const struct table *table, const struct row *row)
{
	u64 name = row->event;

	vec__for_each(column, &table->hist->columns->all)
		if (!column->type->metric)
			name = name_after(name, table__text(table, row, column));
	return name;
}

/* Adds an item, and says how it is folded. */
static enum fold add(struct outline *outline, struct item item, enum fold fallback)
{
	enum fold fold = hashmap__get(&outline->folds, item.name) ?: fallback;

	item.is_unfolded = item.can_unfold && fold != FOLD_CLOSED;
	vec__push(&outline->items, item);
	return item.is_unfolded ? fold : FOLD_CLOSED;
}

static void add_branches(struct outline *outline, const struct tree *tree,
			 const struct call_node *parent, struct item above, enum fold fold)
{
	for (const struct call_node *node = parent->children;
	     node < parent->children + parent->child_count; node++) {
		struct item item = { ITEM_BRANCH,
				     above.depth + 1,
				     *node->frames,
				     name_after(above.name,
						calltree__frame_name(&tree->builder, node, 0)),
				     above.row,
				     node->total.period,
				     .can_unfold = node->length > 1 || node->child_count };
		enum fold own = add(outline, item, fold == FOLD_ALL_OPEN ? fold : FOLD_CLOSED);

		if (own == FOLD_CLOSED)
			continue;
		for (u32 i = 1; i < node->length; i++)
			add(outline,
			    (struct item){ ITEM_FRAME, item.depth + 1, node->frames[i],
					   item.name + i, above.row, .period = item.period },
			    FOLD_CLOSED);
		add_branches(outline, tree, node, item, own);
	}
}

static const struct tree *tree_of(struct outline *outline, const struct item *item)
{
	struct tree *tree = hashmap__get_pointer(&outline->trees, item->name);

	if (tree)
		return tree;
	tree = xcalloc(1, sizeof(*tree));
	tree->builder.table = outline->table;
	u32 number = calltree__add_root(&tree->builder,
					(u64)((double)item->period * outline->threshold / 100));

	calltree__build_around(&tree->builder, item->row, item->kind == ITEM_CALLERS);
	tree->root = calltree__root(&tree->builder, number);
	hashmap__set_pointer(&outline->trees, item->name, tree);
	return tree;
}

static void add_tree(struct outline *outline, struct item item, int kind, enum fold fold)
{
	item.kind = kind;
	item.depth++;
	item.name = name_after(item.name, kind == ITEM_CALLERS ? "callers" : "callees");

	const struct tree *tree = tree_of(outline, &item);

	if (tree->root.child_count && (fold = add(outline, item, fold)) != FOLD_CLOSED)
		add_branches(outline, tree, &tree->root, item, fold);
}

void outline__list(struct outline *outline, const row_vec *rows)
{
	outline->items.len = 0;
	vec__for_each(row, rows) {
		struct item item = { ITEM_ROW,
				     0,
				     (*row)->location,
				     name_of_row(outline->table, *row),
				     *row,
				     row__period(*row),
				     .can_unfold = (*row)->max_depth };
		enum fold fold = add(outline, item, FOLD_CLOSED);

		if (fold == FOLD_CLOSED)
			continue;
		add_tree(outline, item, ITEM_CALLERS, fold);
		if (outline->table->hist->children)
			add_tree(outline, item, ITEM_CALLEES, fold);
	}
}

void outline__fold(struct outline *outline, const struct item *item, bool unfolds)
{
	hashmap__set(&outline->folds, item->name, unfolds ? FOLD_OPEN : FOLD_CLOSED);
}

void outline__unfold_all(struct outline *outline, const struct item *item)
{
	const struct item *end = outline->items.items + outline->items.len;

	hashmap__set(&outline->folds, item->name, FOLD_ALL_OPEN);
	for (const struct item *below = item + 1; below < end && below->depth > item->depth;
	     below++)
		hashmap__set(&outline->folds, below->name, FOLD_ALL_OPEN);
}

void outline__fold_all(struct outline *outline)
{
	hashmap__free(&outline->folds);
}

void outline__drop_trees(struct outline *outline)
{
	hashmap__for_each(entry, &outline->trees) {
		calltree__free(&((struct tree *)entry->pointer)->builder);
		free(entry->pointer);
	}
	hashmap__free(&outline->trees);
}

void outline__free(struct outline *outline)
{
	outline__drop_trees(outline);
	hashmap__free(&outline->folds);
	vec__free(&outline->items);
}
