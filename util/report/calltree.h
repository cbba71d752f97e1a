/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * The call graph of one row, built from its paths. Branches below the threshold are never built.
 * The nodes live in the builder's arena.
 */
#pragma once

#include "report/hist.h"

/* A chain of calls that neither branches nor ends before its last. */
struct call_node {
	const u32 *first; /* locations, as in a path */
	u32 length;
	s32 step;
	struct weight total, self;
	struct call_node *children; /* heaviest first */
	size_t child_count;
};

struct calltree {
	struct hist *hist;
	u64 least_period;
	double least_share; /* of the weight of a node's children together */
	u32_vec branch_of;  /* by function; scratch */
	struct arena arena;
};

#define AUTO_CALLTREE GUARD(calltree__free)

/* Appends the paths that lead from a row's function out to its callers, or in to its callees. */
void calltree__paths_around(const struct hist *hist, const struct row *row, bool callers,
			    path_vec *paths);
/* The root has no frames. This reorders the paths. */
struct call_node calltree__build(struct calltree *tree, path_vec *paths);
const char *calltree__frame_name(const struct calltree *tree, const struct call_node *node,
				 u32 frame);
void calltree__free(struct calltree *tree);
