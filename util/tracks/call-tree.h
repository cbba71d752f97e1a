/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * The stacks of tracks as one tree, in which the addresses of a source line are one frame. A stack
 * that has a state starts with a frame for it, such as "[sleeping]".
 */
#pragma once

#include "tracks/tracks.h"

#define NO_INDEX UINT32_MAX

struct tree_function {
	u32 name, file, start_line;
	u32 binary; /* an index, or NO_INDEX for a state, which is then in ->name */
};

/* A function that others were inlined into. */
struct tree_symbol {
	u32 name, binary;
};

struct tree_frame {
	u32 function, symbol; /* indexes; the second may be NO_INDEX */
	u32 line, inline_depth;
	enum track_category category;
};

struct tree_node {
	u32 parent, frame; /* indexes; the first is lower than the node's own, or NO_INDEX */
};

struct track_tree {
	struct intern_table functions, symbols, frames; /* of those structs */
	VEC(struct tree_node) nodes;
	u32 *node_of; /* by the id of a stack */
};

struct track_tree tracks__build_tree(const struct tracks *tracks);
void track_tree__free(struct track_tree *tree);
