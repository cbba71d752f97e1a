/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * Call graphs, built from the stacks of a table one level at a time. Each level is one pass over
 * the stacks that are still being followed, for all the graphs at once and shared among the CPUs,
 * and a branch below the threshold is followed no further. It starts zeroed except for its first
 * group of members, and owns the nodes.
 */
#pragma once

#include "profile/table.h"

/* A chain of calls that neither branches nor ends before its last. */
struct call_node {
	const u32 *frames;  /* locations */
	const u32 *numbers; /* of those frames in the tree */
	u32 length;
	struct weight total, self;
	struct call_node *children; /* heaviest first */
	size_t child_count;
};

struct calltree {
	struct table *table;
	double least_share; /* of the weight of a node's children together */

	VEC(struct tree_frame) frames; /* the first ones are the roots */
	branch_stats_vec branch_stats; /* by frame, if the stacks are branch histories */
	struct arena arena;
};

/* Returns the number of a new graph, counted from 1. All are added before any is built. */
u32 calltree__add_root(struct calltree *tree, u64 least_period);
/* Builds the graph of each row whose ->graph is such a number, in the table's frame order. */
void calltree__build_rows(struct calltree *tree);
/* Builds the only graph from a row's function out to its callers, or in to its callees. */
void calltree__build_around(struct calltree *tree, const struct row *row, bool callers);
/* The root has no frames. */
struct call_node calltree__root(struct calltree *tree, u32 number);

/* It holds until the next root is taken. */
const char *calltree__frame_name(struct calltree *tree, const struct call_node *node, u32 frame);
void calltree__free(struct calltree *tree);
