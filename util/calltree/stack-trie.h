/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * Stacks merged by the frames that they start with, so that whoever follows them all takes each
 * shared frame once. A node is a run of frames that neither branches nor ends. It starts zeroed
 * except for its first group of members.
 */
#pragma once

#include "profile/counts.h"

struct trie_node {
	struct weight total;
	u32 start, end; /* of its frames in the trie's; a root may have none */
	u32 after;	/* the first node that is not below it; its first child is the next node */
	u32 stack_end;	/* in ->stacks, of those that end here; they start at the previous node's */
};

struct stack_trie {
	const struct counts *counts;
	size_t location_count;
	bool callee_first;

	VEC(struct trie_node) nodes; /* in preorder */
	u32_vec frames;
	u32_vec stacks; /* buckets */

	VEC(struct trie_item) items[2];
	VEC(struct trie_range) ranges;
	u32_vec groups, group_of, group_locations, group_sizes;
};

/* Adds a root with these buckets, which all have a stack. */
void stack_trie__add_root(struct stack_trie *trie, const u32 *buckets, size_t count);
/* Frees what only adding needs. */
void stack_trie__finish(struct stack_trie *trie);
void stack_trie__free(struct stack_trie *trie);
