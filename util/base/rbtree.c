// SPDX-License-Identifier: GPL-2.0-or-later
#include "base/rbtree.h"

static bool is_red(const struct rb_node *node)
{
	return node && node->red;
}

/* Links @substitute, which may be NULL, to the parent of @node in its place. */
static void replace(struct rb_tree *tree, const struct rb_node *node, struct rb_node *substitute)
{
	if (node->parent)
		node->parent->child[node->parent->child[1] == node] = substitute;
	else
		tree->root = substitute;
	if (substitute)
		substitute->parent = node->parent;
}

static void set_child(struct rb_node *parent, int side, struct rb_node *child)
{
	parent->child[side] = child;
	if (child)
		child->parent = parent;
}

/* Moves @node down to @side; its other child takes its place. */
static void rotate(struct rb_tree *tree, struct rb_node *node, int side)
{
	struct rb_node *pivot = node->child[!side];

	replace(tree, node, pivot);
	set_child(node, !side, pivot->child[side]);
	set_child(pivot, side, node);
}

static void balance_after_insert(struct rb_tree *tree, struct rb_node *node)
{
	while (is_red(node->parent)) {
		struct rb_node *parent = node->parent, *grandparent = parent->parent;
		int side = grandparent->child[1] == parent;
		struct rb_node *uncle = grandparent->child[!side];

		grandparent->red = true;
		if (is_red(uncle)) {
			parent->red = uncle->red = false;
			node = grandparent;
			continue;
		}
		if (node == parent->child[!side]) {
			rotate(tree, parent, side);
			parent = node;
		}
		parent->red = false;
		rotate(tree, grandparent, !side);
		break;
	}
	tree->root->red = false;
}

void rb__insert(struct rb_tree *tree, struct rb_node *node, const void *key, rb_compare_fn *order)
{
	struct rb_node **link = &tree->root, *parent = NULL;

	while (*link) {
		parent = *link;
		link = &parent->child[order(key, parent) >= 0];
	}
	*node = (struct rb_node){ .parent = parent, .red = true };
	*link = node;
	balance_after_insert(tree, node);
}

/* The paths through @node, a child of @parent that may be NULL, lack one black node. */
static void balance_after_erase(struct rb_tree *tree, struct rb_node *node, struct rb_node *parent)
{
	while (parent && !is_red(node)) {
		int side = parent->child[0] != node;
		struct rb_node *sibling = parent->child[!side];

		if (sibling->red) {
			sibling->red = false;
			parent->red = true;
			rotate(tree, parent, side);
			sibling = parent->child[!side];
		}
		if (!is_red(sibling->child[0]) && !is_red(sibling->child[1])) {
			sibling->red = true;
			node = parent;
			parent = node->parent;
			continue;
		}
		if (!is_red(sibling->child[!side])) {
			rotate(tree, sibling, !side);
			sibling = parent->child[!side];
		}
		sibling->red = parent->red;
		parent->red = sibling->child[!side]->red = false;
		rotate(tree, parent, side);
		return;
	}
	if (node)
		node->red = false;
}

static struct rb_node *leftmost(struct rb_node *node)
{
	while (node && node->child[0])
		node = node->child[0];
	return node;
}

void rb__erase(struct rb_tree *tree, struct rb_node *node)
{
	/* A node with two children leaves by giving its place and colour to its successor. */
	struct rb_node *removed =
		node->child[0] && node->child[1] ? leftmost(node->child[1]) : node;
	struct rb_node *child = removed->child[0] ?: removed->child[1], *parent = removed->parent;
	bool was_black = !removed->red;

	replace(tree, removed, child);
	if (removed != node) {
		replace(tree, node, removed);
		set_child(removed, 0, node->child[0]);
		set_child(removed, 1, node->child[1]);
		removed->red = node->red;
		if (parent == node)
			parent = removed;
	}
	if (was_black)
		balance_after_erase(tree, child, parent);
}

static struct rb_node *build(char *first, size_t count, size_t stride, int black_levels)
{
	if (!count)
		return NULL;

	char *middle = first + count / 2 * stride;
	struct rb_node *node = (struct rb_node *)middle;

	node->parent = NULL;
	node->red = black_levels <= 0;
	set_child(node, 0, build(first, count / 2, stride, black_levels - 1));
	set_child(node, 1, build(middle + stride, (count - 1) / 2, stride, black_levels - 1));
	return node;
}

void rb__build(struct rb_tree *tree, struct rb_node *first, size_t count, size_t stride)
{
	/* The full levels are black, and the partly filled one below them red. */
	tree->root = build((char *)first, count, stride, 63 - __builtin_clzll(count + 1));
}

struct rb_node *rb__first(const struct rb_tree *tree)
{
	return leftmost(tree->root);
}

struct rb_node *rb__next(const struct rb_node *node)
{
	if (node->child[1])
		return leftmost(node->child[1]);
	while (node->parent && node->parent->child[1] == node)
		node = node->parent;
	return node->parent;
}
