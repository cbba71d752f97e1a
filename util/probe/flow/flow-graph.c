// SPDX-License-Identifier: GPL-2.0-or-later
#include "probe/flow/flow-graph.h"

#include "probe/flow/jump-tables.h"
#include "probe/spec/names.h"

#define MAX_PARTS 4096

static bool holds(const struct flow_graph *graph, u64 address)
{
	vec__for_each(part, &graph->parts)
		if (address - part->start < part->size)
			return true;
	return false;
}

static void add_part(struct flow_graph *graph, struct target_code *code,
		     const struct function_bounds *part)
{
	if (graph->parts.len < MAX_PARTS && !holds(graph, part->start) &&
	    target_code__decode(code, part, &graph->code))
		vec__push(&graph->parts, *part);
}

/*
 * Adds NAME.cold and the like, which only the unwinder may reach. LLVM's NAME.cold.N is called
 * instead.
 */
static void add_named_parts(struct flow_graph *graph, struct target_code *code, const char *name)
{
	const struct probe_target *target = code->target;
	const char *suffix;

	vec__for_each(symbol, &target->symbols)
		if (symbol->name[0] == *name && skip_prefix(symbol->name, name, &suffix) &&
		    symtab__is_part_suffix(suffix) && symbol->is_code &&
		    (!starts_with(suffix, ".cold.") ||
		     target_code__has_frame(code, symbol->address)) &&
		    probe_target__count_named(target, symbol->name) == 1)
			add_part(
				graph, code,
				&(struct function_bounds){ symbol->address, symbol->size, symbol });
}

static bool jumps_back(const struct flow_graph *graph, struct target_code *code,
		       const struct function_bounds *other)
{
	AUTO_CODE struct code decoded = { .skips_effects = true };

	target_code__decode(code, other, &decoded);
	vec__for_each(in, &decoded.all)
		if (in->flow != FLOW_CALL && in->target != graph->parts.items->start &&
		    holds(graph, in->target))
			return true;
	return false;
}

/* A jump out of the code so far is a tail call, or leads to more of the same function. */
static void follow_jump(struct flow_graph *graph, struct target_code *code, struct instruction jump)
{
	struct function_bounds other;

	if (!target_code__function_at(code->target, jump.target, &other))
		return;

	bool is_named = other.symbol && !symtab__is_part_name(other.symbol->name);

	if (jump.target == other.start &&
	    (is_named ||
	     (!other.symbol && jump.flow == FLOW_JUMP &&
	      !target_code__has_frame(code, jump.address) && !jumps_back(graph, code, &other))))
		return;
	graph->shares_code |= is_named;
	add_part(graph, code, &other);
}

/* Returns whether the function has grown. */
static bool follow_jumps(struct flow_graph *graph, struct target_code *code)
{
	AUTO_VEC VEC(struct instruction) outward = {};
	AUTO_VEC u64_vec cases = {};
	size_t before = graph->parts.len;
	struct function_bounds part;

	code__sort(&graph->code);
	vec__for_each(in, &graph->code.all) {
		if (in->flow == FLOW_JUMP && !in->target && !in->import)
			jump_tables__read(code, &graph->code, in, &cases);
		else if ((in->flow == FLOW_JUMP || in->flow == FLOW_BRANCH) && in->target &&
			 !holds(graph, in->target))
			vec__push(&outward, *in);
	}
	vec__for_each(jump, &outward)
		if (!holds(graph, jump->target))
			follow_jump(graph, code, *jump);
	vec__for_each(address, &cases)
		if (!holds(graph, *address) &&
		    target_code__function_at(code->target, *address, &part))
			add_part(graph, code, &part);
	return graph->parts.len > before;
}

static void add_edge(struct flow_graph *graph, u32 from, u32 to)
{
	if (!vec__contains(&graph->nodes[from].successors, to))
		vec__push(&graph->nodes[from].successors, to);
}

static bool is_return_thunk(struct target_code *code, const struct instruction *jump)
{
	return streq(target_code__callee(code, jump) ?: "", "__x86_return_thunk");
}

static void link_indirect_jump(struct flow_graph *graph, struct target_code *code, u32 node)
{
	const struct instruction *jump = flow_graph__instruction(graph, node);
	AUTO_VEC u64_vec targets = {};

	if (!jump_tables__read(code, &graph->code, jump, &targets)) {
		graph->nodes[node].exit = EXIT_TAIL_CALL;
		return;
	}
	graph->has_hidden_jumps |= !targets.len;
	vec__for_each(target, &targets)
		if (flow_graph__node_at(graph, *target) != NO_NODE)
			add_edge(graph, node, flow_graph__node_at(graph, *target));
}

static void link_jump(struct flow_graph *graph, struct target_code *code, u32 node)
{
	const struct instruction *jump = flow_graph__instruction(graph, node);
	bool is_direct = jump->target || jump->import;
	u32 to = jump->target ? flow_graph__node_at(graph, jump->target) : NO_NODE;

	if (to != NO_NODE)
		add_edge(graph, node, to);
	else if (!is_direct)
		link_indirect_jump(graph, code, node);
	else if (jump->target && holds(graph, jump->target))
		graph->has_hidden_jumps = true; /* past a prefix, as glibc skips a lock */
	else if (jump->flow == FLOW_BRANCH)
		graph->nodes[node].exit = EXIT_UNCERTAIN;
	else
		graph->nodes[node].exit =
			is_return_thunk(code, jump) ? EXIT_RETURN : EXIT_TAIL_CALL;
}

static void link_node(struct flow_graph *graph, struct target_code *code, u32 node)
{
	const struct instruction *in = flow_graph__instruction(graph, node);
	bool has_next = node + 1 < graph->code.all.len && in[1].address == in->address + in->size;

	if (in->flow == FLOW_RETURN)
		graph->nodes[node].exit = EXIT_RETURN;
	if (in->flow == FLOW_JUMP || in->flow == FLOW_BRANCH)
		link_jump(graph, code, node);
	if (in->flow == FLOW_JUMP || in->flow == FLOW_RETURN || in->flow == FLOW_TRAP ||
	    (in->flow == FLOW_CALL && !target_code__call_returns(code, in)))
		return;
	/* A call at the very end of a part does not return. */
	vec__for_each(part, &graph->parts)
		has_next &=
			in->flow != FLOW_CALL || part->start + part->size != in->address + in->size;
	if (has_next)
		add_edge(graph, node, node + 1);
	else if (in->flow != FLOW_CALL &&
		 !(node && in->effects.is_padding && in[-1].flow == FLOW_CALL))
		graph->nodes[node].exit = EXIT_UNCERTAIN;
}

static void reach(struct flow_graph *graph, u32 start)
{
	AUTO_VEC u32_vec pending = {};

	graph->nodes[start].is_reached = true;
	vec__push(&pending, start);
	while (pending.len) {
		u32 node = pending.items[--pending.len];

		vec__for_each(next, &graph->nodes[node].successors) {
			vec__push(&graph->nodes[*next].predecessors, node);
			if (!graph->nodes[*next].is_reached)
				vec__push(&pending, *next);
			graph->nodes[*next].is_reached = true;
		}
	}
}

static void find_roots(struct flow_graph *graph)
{
	AUTO_FREE bool *is_target = xcalloc(graph->code.all.len, sizeof(*is_target));

	flow_graph__for_each(node, graph)
		vec__for_each(next, &graph->nodes[node].successors)
			is_target[*next] |=
				!flow_graph__instruction(graph, node)->effects.is_padding;
	/* Nodes without predecessors come first, so that no root is reachable from a later one. */
	for (int any = 0; any < 2; any++) {
		flow_graph__for_each(node, graph) {
			const struct instruction *in = flow_graph__instruction(graph, node);

			if (graph->nodes[node].is_reached || in->effects.is_padding ||
			    in->flow == FLOW_TRAP || (is_target[node] && !any))
				continue;
			graph->nodes[node].is_root = true;
			reach(graph, node);
		}
	}
}

/* Unreached code without a stack frame is no landing pad, so an indirect jump may go there. */
static void mark_uncertain_tail_calls(struct flow_graph *graph, struct target_code *code)
{
	bool has_unreached_code = false;

	flow_graph__for_each(node, graph)
		has_unreached_code |= graph->nodes[node].is_root &&
				      !target_code__has_frame(
					      code, flow_graph__instruction(graph, node)->address);
	flow_graph__for_each(node, graph) {
		const struct instruction *in = flow_graph__instruction(graph, node);

		if (has_unreached_code && graph->nodes[node].exit == EXIT_TAIL_CALL &&
		    !in->target && !in->import && !in->reference) {
			graph->nodes[node].exit = EXIT_UNCERTAIN;
			graph->has_hidden_jumps = true;
		}
	}
}

static bool sets_frame_pointer(const struct flow_graph *graph, const struct arch *arch)
{
	for (u32 node = graph->entry; node < graph->code.all.len; node++) {
		const struct instruction *in = flow_graph__instruction(graph, node);

		if (in->effects.written >> arch->frame_pointer & 1)
			return !in->effects.has_memory_operand && strstr(in->operands, "sp") &&
			       !starts_with(in->mnemonic, "lea");
	}
	return false;
}

static bool build(struct flow_graph *graph, struct target_code *code, u64 entry)
{
	struct function_bounds first;

	if (!target_code__function_at(code->target, entry, &first))
		return false;
	add_part(graph, code, &first);
	if (first.symbol && code->target->kind == BINARY_USER)
		add_named_parts(graph, code, first.symbol->name);
	while (follow_jumps(graph, code))
		continue;
	graph->nodes = xcalloc(graph->code.all.len, sizeof(*graph->nodes));
	graph->entry = flow_graph__node_at(graph, entry);
	if (graph->entry == NO_NODE)
		return false;
	flow_graph__for_each(node, graph)
		link_node(graph, code, node);
	reach(graph, graph->entry);
	find_roots(graph);
	if (code->target->kind == BINARY_USER)
		mark_uncertain_tail_calls(graph, code);
	graph->has_frame_pointer = sets_frame_pointer(graph, code->target->arch);
	return true;
}

const struct flow_graph *flow_graphs__get(struct flow_graphs *graphs, u64 entry)
{
	struct flow_graph *graph = hashmap__get_pointer(&graphs->by_entry, entry);

	if (!graph) {
		graph = xcalloc(1, sizeof(*graph));
		hashmap__set_pointer(&graphs->by_entry, entry, graph);
		if (!build(graph, &graphs->code, entry))
			graph->entry = NO_NODE;
	}
	return graph->entry == NO_NODE ? NULL : graph;
}

void flow_graphs__free(struct flow_graphs *graphs)
{
	hashmap__for_each(slot, &graphs->by_entry) {
		struct flow_graph *graph = slot->pointer;

		flow_graph__for_each(node, graph) {
			vec__free(&graph->nodes[node].successors);
			vec__free(&graph->nodes[node].predecessors);
		}
		free(graph->nodes);
		vec__free(&graph->parts);
		code__free(&graph->code);
		free(graph);
	}
	hashmap__free(&graphs->by_entry);
	target_code__free(&graphs->code);
}

u32 flow_graph__node_at(const struct flow_graph *graph, u64 address)
{
	const struct instruction *in = code__at(&graph->code, address);

	return in ? (u32)(in - graph->code.all.items) : NO_NODE;
}

bool flow_graph__is_join(const struct flow_graph *graph, u32 node)
{
	return graph->nodes[node].predecessors.len + graph->nodes[node].is_root +
		       (node == graph->entry) >
	       1;
}

u32 flow_graph__next_in_block(const struct flow_graph *graph, u32 node)
{
	const struct flow_node *from = &graph->nodes[node];
	u8 flow = flow_graph__instruction(graph, node)->flow;

	if (from->successors.len != 1 || flow == FLOW_CALL || flow == FLOW_BRANCH ||
	    (graph->has_hidden_jumps && node != graph->entry) ||
	    flow_graph__is_join(graph, from->successors.items[0]))
		return NO_NODE;
	return from->successors.items[0];
}

u32 flow_graph__previous_in_block(const struct flow_graph *graph, u32 node)
{
	const u32_vec *before = &graph->nodes[node].predecessors;

	return before->len == 1 && flow_graph__next_in_block(graph, before->items[0]) == node ?
		       before->items[0] :
		       NO_NODE;
}

bool *flow_graph__reachable(const struct flow_graph *graph, u32 from, const bool *barriers)
{
	bool *reached = xcalloc(graph->code.all.len, sizeof(*reached));
	AUTO_VEC u32_vec pending = {};

	vec__push(&pending, from);
	while (pending.len) {
		const struct flow_node *node = &graph->nodes[pending.items[--pending.len]];

		vec__for_each(next, &node->successors) {
			if (!reached[*next] && !(barriers && barriers[*next]))
				vec__push(&pending, *next);
			reached[*next] = true;
		}
	}
	return reached;
}

bool flow_graph__heads_loop(const struct flow_graph *graph, u32 node)
{
	AUTO_FREE bool *stops = xcalloc(graph->code.all.len, sizeof(*stops));

	stops[node] = true;

	AUTO_FREE bool *outside = flow_graph__reachable(graph, graph->entry, stops);

	vec__for_each(before, &graph->nodes[node].predecessors)
		if (node == graph->entry || *before == node ||
		    (!outside[*before] && *before != graph->entry))
			return true;
	return false;
}
