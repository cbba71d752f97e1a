/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * The control flow of one out-of-line function, with the parts that the compiler moved elsewhere.
 * There is a node for each instruction, at the same index.
 */
#pragma once

#include "probe/target/target-code.h"

#define NO_NODE UINT32_MAX

enum function_exit {
	EXIT_NONE,
	EXIT_RETURN,
	EXIT_TAIL_CALL,
	EXIT_UNCERTAIN, /* it leaves only at times, or kperf cannot tell */
};

struct flow_node {
	u32_vec successors, predecessors;
	u8 exit;
	bool is_reached;
	bool is_root; /* no edge leads here, as for a landing pad */
};

struct flow_graph {
	struct code code;
	struct flow_node *nodes;
	u32 entry;
	VEC(struct function_bounds) parts; /* the first has the entry */
	bool shares_code;		   /* it jumps into the middle of another function */
	bool has_hidden_jumps;		   /* any instruction may be their target */
	bool has_frame_pointer;
};

/*
 * The graphs of a target, each built once. It starts zeroed except for ->code.target, and owns
 * them.
 */
struct flow_graphs {
	struct target_code code;
	struct hashmap by_entry;
};

#define AUTO_FLOW_GRAPHS GUARD(flow_graphs__free)

/* The graph of the function that is entered at @entry, or NULL if its code is not available. */
const struct flow_graph *flow_graphs__get(struct flow_graphs *graphs, u64 entry);
void flow_graphs__free(struct flow_graphs *graphs);

u32 flow_graph__node_at(const struct flow_graph *graph, u64 address);
/* Whether control gets to a node in more than one way. */
bool flow_graph__is_join(const struct flow_graph *graph, u32 node);
/* Whether @node is a loop header: it dominates one of its predecessors. */
bool flow_graph__heads_loop(const struct flow_graph *graph, u32 node);
/*
 * The next or previous node of the basic block, or NO_NODE. A call ends a block. A jump to a node
 * with no other predecessor does not.
 */
u32 flow_graph__next_in_block(const struct flow_graph *graph, u32 node);
u32 flow_graph__previous_in_block(const struct flow_graph *graph, u32 node);
/*
 * Marks, in an array that the caller frees, what can run after @from without passing a node that is
 * set in @barriers, which may be NULL. The barriers that end those paths are marked too.
 */
bool *flow_graph__reachable(const struct flow_graph *graph, u32 from, const bool *barriers);

static inline const struct instruction *flow_graph__instruction(const struct flow_graph *graph,
								u32 node)
{
	return &graph->code.all.items[node];
}

#define flow_graph__for_each(node, graph) for (u32 node = 0; node < (graph)->code.all.len; node++)
