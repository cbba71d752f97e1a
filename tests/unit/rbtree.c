// SPDX-License-Identifier: GPL-2.0-or-later
/* The red-black tree, against a sorted array. */
#include "unit.h"

#include "base/rbtree.h"

#define COUNT 300

struct item {
	int key;
	struct rb_node node;
};

struct model {
	struct item *sorted[COUNT];
	size_t len;
};

static int by_key(const void *key, const struct rb_node *node)
{
	return compare(*(const int *)key, container_of(node, const struct item, node)->key);
}

/* Checks the links and colours below @node, and returns its black height. */
static int check_subtree(const struct rb_node *node, const struct rb_node *parent)
{
	if (!node)
		return 1;
	assert_ptr_equal(node->parent, parent);
	assert_false(node->red && parent && parent->red);

	int height = check_subtree(node->child[0], node);

	assert_int_equal(check_subtree(node->child[1], node), height);
	return height + !node->red;
}

static void check(const struct rb_tree *tree, const struct model *model)
{
	const struct rb_node *node = rb__first(tree);

	check_subtree(tree->root, NULL);
	for (size_t i = 0; i < model->len; i++, node = rb__next(node))
		assert_ptr_equal(node, &model->sorted[i]->node);
	assert_null(node);
}

static size_t first_after(const struct model *model, int key)
{
	size_t at = 0;

	while (at < model->len && model->sorted[at]->key <= key)
		at++;
	return at;
}

static void check_lookup(const struct rb_tree *tree, const struct model *model, int key)
{
	size_t at = first_after(model, key);
	const struct item *last = at ? model->sorted[at - 1] : NULL;

	assert_ptr_equal(rb__floor(tree, &key, by_key), last ? &last->node : NULL);
	assert_ptr_equal(rb__find(tree, &key, by_key),
			 last && last->key == key ? &last->node : NULL);
}

static void insert(struct rb_tree *tree, struct model *model, struct item *item)
{
	size_t at = first_after(model, item->key);

	for (size_t i = model->len++; i > at; i--)
		model->sorted[i] = model->sorted[i - 1];
	model->sorted[at] = item;
	rb__insert(tree, &item->node, &item->key, by_key);
}

/* Returns false if the item is not in the tree. */
static bool erase(struct rb_tree *tree, struct model *model, struct item *item)
{
	size_t kept = 0;

	for (size_t i = 0; i < model->len; i++)
		if (model->sorted[i] != item)
			model->sorted[kept++] = model->sorted[i];
	if (kept == model->len)
		return false;
	model->len = kept;
	rb__erase(tree, &item->node);
	return true;
}

TEST(random_changes_keep_order_and_balance)
{
	struct item items[COUNT];
	struct rb_tree tree = {};
	struct model model = {};
	u64 seed = 1;

	for (int step = 0; step < 10000; step++) {
		struct item *item = &items[next_random(&seed) % COUNT];

		if (!erase(&tree, &model, item)) {
			item->key = (int)(next_random(&seed) % 200);
			insert(&tree, &model, item);
		}
		check(&tree, &model);
		check_lookup(&tree, &model, (int)(next_random(&seed) % 210) - 5);
	}
}

TEST(a_built_tree_of_any_size_is_valid_and_can_be_emptied)
{
	for (size_t count = 0; count <= 70; count++) {
		struct item items[COUNT];
		struct rb_tree tree = {};
		struct model model = { .len = count };

		for (size_t i = 0; i < count; i++) {
			items[i].key = (int)i * 2;
			model.sorted[i] = &items[i];
		}
		rb__build(&tree, &items[0].node, count, sizeof(*items));
		check(&tree, &model);
		for (size_t i = 0; i < count; i++) {
			check_lookup(&tree, &model, (int)i);
			erase(&tree, &model, &items[i * 71 % count]);
			check(&tree, &model);
		}
		assert_null(tree.root);
	}
}

RUN_TESTS(T(random_changes_keep_order_and_balance),
	  T(a_built_tree_of_any_size_is_valid_and_can_be_emptied))
