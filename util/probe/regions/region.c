// SPDX-License-Identifier: GPL-2.0-or-later
#include "probe/regions/region.h"

#define LONGEST_BLOCK 256 /* instructions that are scanned */

static bool has_side_effect(const struct region *region, u32 node)
{
	const struct flow_graph *graph = region->graph;
	const struct instruction *in = flow_graph__instruction(graph, node);
	const struct arch *arch = region->finder->target->arch;
	bool is_on_stack = in->effects.base == arch->stack_pointer ||
			   (in->effects.base == arch->frame_pointer && graph->has_frame_pointer);

	return in->flow == FLOW_CALL || in->flow == FLOW_BRANCH ||
	       (in->effects.stores && !is_on_stack) ||
	       (in->flow == FLOW_JUMP &&
		(!in->target || graph->nodes[node].exit == EXIT_TAIL_CALL) &&
		graph->nodes[node].exit != EXIT_RETURN);
}

static void assign_roles(struct region *region)
{
	region->is_pure = true;
	flow_graph__for_each(node, region->graph) {
		const struct attribution *source = &region->attributions[node];
		bool is_own = source->is_inside && (!region->line || source->line == region->line);

		if (!region->graph->nodes[node].is_reached ||
		    flow_graph__instruction(region->graph, node)->effects.is_padding)
			continue;
		/* gcc gives that call the line of whichever destructor ran last. */
		if (is_own && streq(flow_graph__instruction(region->graph, node)->import ?: "",
				    "_Unwind_Resume"))
			is_own = false;
		if (!has_side_effect(region, node))
			region->roles[node] = is_own ? ROLE_OWN : ROLE_NONE;
		else if (is_own || source->line)
			region->roles[node] =
				is_own ? ROLE_OWN_SIDE_EFFECT : ROLE_FOREIGN_SIDE_EFFECT;
		region->is_pure &= region->roles[node] != ROLE_OWN_SIDE_EFFECT;
	}
	/* Without optimisation, every instruction is where the source has it. */
	flow_graph__for_each(node, region->graph)
		if (region->roles[node] == ROLE_OWN &&
		    (region->is_pure || !region->may_have_copies))
			region->roles[node] = ROLE_OWN_SIDE_EFFECT;
}

bool region__open(struct region *region, struct site_finder *finder, const struct scope *scope,
		  u32 line)
{
	const struct flow_graph *graph =
		flow_graphs__get(&finder->graphs, scope__address(scope__host(scope)));

	if (!graph)
		return false;
	*region = (struct region){ finder,
				   graph,
				   scope,
				   line,
				   attribution__find(scope, &graph->code),
				   xcalloc(graph->code.all.len, sizeof(*region->roles)),
				   .may_have_copies = attribution__may_have_copies(scope) };
	assign_roles(region);
	return true;
}

void region__free(struct region *region)
{
	free(region->attributions);
	free(region->roles);
}

static void add_evidence(enum certainty *sum, bool is_loop, bool is_known)
{
	if (is_loop)
		*sum = SURELY;
	else if (!is_known && *sum == SURELY_NOT)
		*sum = UNSURE;
}

struct region_loops region__loops(const struct region *region, u32 node)
{
	const struct instruction *in = flow_graph__instruction(region->graph, node);
	const char *symbol = target_code__callee(&region->finder->graphs.code, in);
	AUTO_FREE char *readable = symbol ? name__readable(symbol, false) : NULL;
	const char *called =
		readable && strrchr(readable, ':') ? strrchr(readable, ':') + 1 : readable;
	AUTO_VEC source_position_vec positions = {};
	size_t own = attribution__positions(region->scope, in->address, &positions);
	struct region_loops loops = {};

	for (size_t i = 0; i < positions.len; i++) {
		bool is_last = i + 1 == positions.len;
		struct source_context context = source_text__context(
			&region->finder->sources, &positions.items[i],
			is_last ? called : positions.items[i + 1].function.name);
		bool is_known = context.is_known && (is_last || !context.may_be_macro);
		bool is_line = i == own && region->line;

		if (i < own || is_line) {
			bool is_loop =
				context.outermost && (!is_line || context.outermost < region->line);

			add_evidence(&loops.outer, is_loop, is_known);
			loops.is_conditional =
				context.is_conditional || (loops.is_conditional && !is_loop);
		}
		if (i >= own)
			add_evidence(&loops.inner,
				     context.innermost &&
					     (!is_line || context.innermost >= region->line),
				     is_known);
		loops.is_one_token = context.is_known && !context.may_be_macro;
		loops.is_switch = context.is_switch;
	}
	return loops;
}

static u32 next_until_branch(const struct flow_graph *graph, u32 node)
{
	const u32_vec *next = &graph->nodes[node].successors;

	return next->len == 1 && flow_graph__instruction(graph, node)->flow != FLOW_BRANCH ?
		       next->items[0] :
		       NO_NODE;
}

#define for_each_until_branch(node, graph, first)                                 \
	for (u32 node = (first), left_ = LONGEST_BLOCK; node != NO_NODE && left_; \
	     node = next_until_branch(graph, node), left_--)

u32 region__next_branch(const struct region *region, u32 first)
{
	u32 last = first;

	for_each_until_branch(node, region->graph, first)
		last = node;
	return last;
}

u32 region__next_own(const struct region *region, u32 first)
{
	for_each_until_branch(node, region->graph, first)
		if (region__owns(region, node))
			return node;
	return NO_NODE;
}

bool region__has_no_side_effect_between(const struct region *region, u32 from, u32 to)
{
	for_each_until_branch(node, region->graph, from)
		if (node == to || (region->roles[node] == ROLE_OWN_SIDE_EFFECT && !region->is_pure))
			return node == to;
	return false;
}

/* Code that gcc has given no row falls under the one before, even that of a jump to elsewhere. */
static bool inherits_line_of_jump(const struct region *region, u32 node)
{
	const struct attribution *all = region->attributions;

	for (; node && !all[node].starts_statement && all[node - 1].position == all[node].position;
	     node--)
		if (flow_graph__instruction(region->graph, node - 1)->flow == FLOW_JUMP)
			return all[node - 1].starts_statement;
	return false;
}

bool region__has_line(const struct region *region, u32 line)
{
	flow_graph__for_each(node, region->graph) {
		const struct instruction *in = flow_graph__instruction(region->graph, node);

		if (region->attributions[node].is_inside &&
		    region->attributions[node].line == line && !in->effects.is_padding &&
		    (in->flow != FLOW_JUMP || region->graph->nodes[node].exit || !in->target) &&
		    !inherits_line_of_jump(region, node))
			return true;
	}
	return false;
}

static bool is_unconditional(const struct region *region)
{
	struct scope_function function = scope__function(region->scope);
	struct source_context context = source_text__context(
		&region->finder->sources,
		&(struct source_position){ function, function.file, region->line, .column = 1 },
		NULL);

	return context.is_known && !context.is_conditional && !context.outermost;
}

bool region__may_have_lost_line(const struct region *region)
{
	const struct flow_graph *graph = region->graph;
	u32 previous = 0;

	flow_graph__for_each(node, graph)
		if (region->attributions[node].is_inside &&
		    region->attributions[node].line < region->line)
			previous = max(previous, region->attributions[node].line);
	if (previous && region->may_have_copies && is_unconditional(region))
		return true;
	flow_graph__for_each(last, graph) {
		if (!previous || !region->attributions[last].is_inside ||
		    region->attributions[last].line != previous)
			continue;
		for_each_until_branch(node, graph, next_until_branch(graph, last)) {
			if (region->attributions[node].line)
				break;
			if (has_side_effect(region, node) &&
			    flow_graph__instruction(graph, node)->flow != FLOW_BRANCH)
				return true;
		}
	}
	return false;
}

static bool is_in_loop(const struct flow_graph *graph, u32 node)
{
	AUTO_FREE bool *reached = flow_graph__reachable(graph, node, NULL);

	return reached[node];
}

static bool is_packed(const struct instruction *in)
{
	return in->effects.is_packed;
}

static bool stores_vector(const struct instruction *in)
{
	const char *name = in->mnemonic + (*in->mnemonic == 'v');

	return in->effects.stores && (starts_with(name, "movdq") || starts_with(name, "movap") ||
				      starts_with(name, "movup"));
}

static bool selects(const struct instruction *in)
{
	return starts_with(in->mnemonic, "cmov") || starts_with(in->mnemonic, "cs");
}

static bool block_has(const struct region *region, u32 first, bool is_own,
		      bool (*test)(const struct instruction *in))
{
	for_each_until_branch(node, region->graph, first) {
		if (node != first && flow_graph__is_join(region->graph, node))
			break;
		if (region__owns(region, node) == is_own &&
		    test(flow_graph__instruction(region->graph, node)))
			return true;
	}
	return false;
}

/* A vectorised loop is followed by a scalar one for the remainder. */
static bool is_vectorised(const struct region *region, const u32_vec *starts)
{
	size_t wide = 0;

	vec__for_each(start, starts) {
		if (block_has(region, *start, true, is_packed) && is_in_loop(region->graph, *start))
			return true;
		wide += block_has(region, *start, true, stores_vector);
	}
	return wide && wide < starts->len;
}

/*
 * Whether the loop has been replaced. Code on a loop's exit path is in no loop either, so this
 * needs more evidence.
 */
static bool has_left_loop(const struct region *region, const u32_vec *starts)
{
	const struct flow_graph *graph = region->graph;
	bool is_marked = attribution__has_markers(region->scope);

	if (starts->len > 1 || is_in_loop(graph, starts->items[0]))
		return false;
	flow_graph__for_each(node, graph) {
		const struct instruction *in = flow_graph__instruction(graph, node);
		const char *callee = region__owns(region, node) && in->flow ?
					     target_code__callee(&region->finder->graphs.code, in) :
					     NULL;

		if ((callee && starts_with(callee, "mem")) ||
		    (!is_marked && region__owns(region, node) &&
		     (region->is_pure || is_in_loop(graph, node))))
			return true;
	}
	return false;
}

/* Whether the block of @start has more copies of one memory access than of the region. */
static bool is_unrolled_further(const struct region *region, const u32_vec *starts, u32 start)
{
	const struct flow_graph *graph = region->graph;
	AUTO_HASHMAP struct hashmap copies = {};
	size_t own = 0, most = 0;

	for (u32 before, left = LONGEST_BLOCK;
	     left-- && (before = flow_graph__previous_in_block(graph, start)) != NO_NODE;)
		start = before;
	for_each_until_branch(node, graph, start) {
		const struct instruction *in = flow_graph__instruction(graph, node);
		u64 key = hash__u64(region->attributions[node].position) +
			  hash__bytes(in->mnemonic, strlen(in->mnemonic)) + in->effects.stores;

		if (node != start && flow_graph__is_join(graph, node))
			break;
		own += vec__contains(starts, node);
		if (!in->effects.has_memory_operand || !in->effects.scale ||
		    !region->attributions[node].line)
			continue;
		hashmap__set(&copies, key, hashmap__get(&copies, key) + 1);
		most = max(most, hashmap__get(&copies, key));
	}
	return own && most > own;
}

const char *region__check_transforms(const struct region *region, const u32_vec *starts)
{
	u32 own = starts->len ? region__next_own(region, starts->items[0]) : NO_NODE;

	if (own == NO_NODE || !region->may_have_copies)
		return NULL;

	struct region_loops loops = region__loops(region, own);

	if (loops.outer != SURELY_NOT && is_vectorised(region, starts))
		return "the compiler has vectorised a loop around it, so one instruction does the work of several turns";
	if (loops.outer == SURELY && !loops.is_conditional && has_left_loop(region, starts))
		return "the compiler has replaced a loop around it by code that runs once";
	vec__for_each(start, starts)
		if (region->is_pure && loops.outer != SURELY_NOT &&
		    !attribution__has_markers(region->scope) &&
		    is_unrolled_further(region, starts, *start))
			return "the compiler has unrolled a loop around it, and merged its copies";
	vec__for_each(start, starts)
		if (loops.is_conditional && region->is_pure &&
		    block_has(region, *start, false, selects))
			return "the compiler runs it whether or not its condition holds, and picks the result afterwards";
	return NULL;
}

void region__include_loop_body(struct region *region)
{
	flow_graph__for_each(node, region->graph)
		if (region->roles[node] == ROLE_FOREIGN_SIDE_EFFECT &&
		    region->attributions[node].is_inside &&
		    region->attributions[node].line > region->line)
			region->roles[node] = ROLE_NONE;
}
