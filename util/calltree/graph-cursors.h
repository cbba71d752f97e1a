/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * Follows some of a table's stacks through call graphs, a level at a time, and adds up what comes
 * next after each frame. It changes nothing else, so each thread may have its own share of the
 * buckets. It starts zeroed except for its first group of members.
 */
#pragma once

#include "calltree/stack-trie.h"
#include "profile/table.h"

/* A location that comes next after a frame of a graph. */
struct graph_step {
	struct weight weight; /* of the stacks that get here */
	struct weight self;   /* and of those that then end, once they have been advanced */
	u32 parent, location;
	u32 frame; /* set by the caller: the one that it became a part of, or 0 */
};

typedef VEC(struct graph_step) graph_step_vec;

struct graph_cursors {
	const struct table *table;
	s32 direction; /* in a stack: 1 or -1 */

	graph_step_vec steps, last_steps;
	struct hashmap numbers; /* of the steps, from 1, by parent and location */
	struct stack_trie trie;
	VEC(struct stack_cursor) in_stacks;
	VEC(struct node_cursor) in_nodes, spare;
};

/* Starts the graph of each row that has one, with the buckets from @first up to @end. */
void graph_cursors__start_rows(struct graph_cursors *cursors, u32 first, u32 end, u32 graph_count);
/* Starts a graph with a bucket's stack from this frame on. */
void graph_cursors__start_at(struct graph_cursors *cursors, u32 graph, u32 bucket, u32 frame);
/* Moves on each cursor whose step became a frame, and drops the others. ->steps are then new. */
void graph_cursors__advance(struct graph_cursors *cursors);
void graph_cursors__free(struct graph_cursors *cursors);

static inline size_t graph_cursors__count(const struct graph_cursors *cursors)
{
	return cursors->in_stacks.len + cursors->in_nodes.len;
}
