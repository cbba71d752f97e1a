/* SPDX-License-Identifier: GPL-2.0-or-later */
/* An intrusive red-black tree: nodes are embedded in the caller's objects. It owns nothing. */
#pragma once

#include "base/common.h"

struct rb_node {
	struct rb_node *parent, *child[2];
	bool red;
};

struct rb_tree {
	struct rb_node *root;
};

/* Negative, zero or positive as @key sorts before, with or after @node. */
typedef int rb_compare_fn(const void *key, const struct rb_node *node);

/* Adds @node, whose key is @key, after any equal nodes. */
void rb__insert(struct rb_tree *tree, struct rb_node *node, const void *key, rb_compare_fn *order);
void rb__erase(struct rb_tree *tree, struct rb_node *node);
/* Makes a tree, in linear time, of @count sorted nodes that lie @stride bytes apart. */
void rb__build(struct rb_tree *tree, struct rb_node *first, size_t count, size_t stride);

struct rb_node *rb__first(const struct rb_tree *tree);
struct rb_node *rb__next(const struct rb_node *node);

/* The last node that does not sort after @key. */
static inline struct rb_node *rb__floor(const struct rb_tree *tree, const void *key,
					rb_compare_fn *order)
{
	struct rb_node *found = NULL;

	for (struct rb_node *node = tree->root; node;) {
		bool right = order(key, node) >= 0;

		if (right)
			found = node;
		node = node->child[right];
	}
	return found;
}

static inline struct rb_node *rb__find(const struct rb_tree *tree, const void *key,
				       rb_compare_fn *order)
{
	struct rb_node *node = rb__floor(tree, key, order);

	return node && order(key, node) == 0 ? node : NULL;
}

#define rb__for_each(node, tree) \
	for (struct rb_node *node = rb__first(tree); node; node = rb__next(node))
