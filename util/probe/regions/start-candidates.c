// SPDX-License-Identifier: GPL-2.0-or-later
#include "probe/regions/start-candidates.h"

u64 start_candidates__signature(const struct start_candidates *candidates, u32 node)
{
	const struct instruction *in = flow_graph__instruction(candidates->graph, node);
	u64 position = candidates->region->attributions[node].position;

	if (!candidates->region->may_have_copies)
		return node;
	if (in->flow == FLOW_BRANCH)
		return position;
	/*
	 * The target of a call or a store may differ too, but nothing else tells those of a macro
	 * apart.
	 */
	u64 operand =
		candidates->loops.is_one_token ? 0 :
		in->import		       ? hash__bytes(in->import, strlen(in->import)) :
		in->flow		       ? in->target :
		in->effects.base == candidates->region->finder->target->arch->program_counter ?
			   in->address + in->size + in->effects.offset :
			   0;

	if (in->flow || in->effects.stores)
		return hash__u64(hash__u64(position) + !in->flow) + operand;
	return hash__u64(position) + hash__bytes(in->mnemonic, strlen(in->mnemonic));
}

void start_candidates__walk(const struct start_candidates *candidates, u32 from, bool is_start,
			    const bool *ends, u8 *paths)
{
	const struct region *region = candidates->region;
	AUTO_VEC u64_vec pending = {};

	if (is_start)
		vec__push(&pending, (u64)from * PATH_KINDS + PASSED_FOREIGN);
	else
		vec__for_each(next, &candidates->graph->nodes[from].successors)
			vec__push(&pending, (u64)*next * PATH_KINDS);
	while (pending.len) {
		u32 node = *vec__last(&pending) / PATH_KINDS,
		    kind = *vec__last(&pending) % PATH_KINDS;

		pending.len--;
		if (paths[node] >> kind & 1)
			continue;
		paths[node] |= 1 << kind;
		if (region->roles[node] == ROLE_FOREIGN_SIDE_EFFECT)
			kind |= PASSED_FOREIGN;
		if (region->roles[node] == ROLE_OWN_SIDE_EFFECT &&
		    region->attributions[node].position != region->attributions[from].position)
			kind |= PASSED_OWN;
		vec__for_each(next, &candidates->graph->nodes[node].successors)
			if (!ends[node])
				vec__push(&pending, (u64)*next * PATH_KINDS + kind);
	}
}

bool paths__passed_foreign(u8 paths)
{
	return paths & (1 << PASSED_FOREIGN | 1 << (PASSED_FOREIGN | PASSED_OWN));
}

bool paths__stayed_inside(u8 paths)
{
	return paths & (1 << 0 | 1 << PASSED_OWN);
}

/*
 * A landing pad leads into the middle of a region, unless the region is found nowhere else. Without
 * optimisation, an instruction that starts no statement may only have inherited the line before it.
 */
static void find_nodes(struct start_candidates *candidates)
{
	const struct region *region = candidates->region;
	size_t count = candidates->graph->code.all.len;
	AUTO_FREE bool *has_side_effect = xcalloc(count, sizeof(*has_side_effect));
	AUTO_FREE u8 *paths = xcalloc(count, sizeof(*paths));
	AUTO_VEC u64_vec first = {};
	bool has_statement = false;

	flow_graph__for_each(node, candidates->graph)
		has_statement |= region->roles[node] == ROLE_OWN_SIDE_EFFECT &&
				 region->attributions[node].starts_statement;
	flow_graph__for_each(node, candidates->graph)
		has_side_effect[node] = region->roles[node] == ROLE_OWN_SIDE_EFFECT &&
					(region->attributions[node].starts_statement ||
					 !has_statement || region->may_have_copies);
	for (int from_roots = 0; from_roots < 2 && !first.len; from_roots++) {
		flow_graph__for_each(node, candidates->graph)
			if (from_roots ? candidates->graph->nodes[node].is_root :
					 node == candidates->graph->entry)
				start_candidates__walk(candidates, node, true, has_side_effect,
						       paths);
		flow_graph__for_each(node, candidates->graph) {
			if (!has_side_effect[node] || !paths[node])
				continue;
			if (!first.len)
				candidates->loops = region__loops(region, node);
			vec__push(&first, start_candidates__signature(candidates, node));
		}
	}
	flow_graph__for_each(node, candidates->graph) {
		u64 own = has_side_effect[node] ? start_candidates__signature(candidates, node) : 0;

		candidates->is_candidate[node] =
			has_side_effect[node] && vec__contains(&first, own);
		if (candidates->is_candidate[node])
			vec__push(&candidates->nodes, node);
	}
}

static bool stores_elsewhere(const struct start_candidates *candidates, u32 from, u32 to)
{
	const struct instruction *a = flow_graph__instruction(candidates->graph, from),
				 *b = flow_graph__instruction(candidates->graph, to);
	bool is_relative =
		a->effects.base == candidates->region->finder->target->arch->program_counter;
	u64 distance = is_relative ? b->address + b->size - a->address - a->size : 0;

	return a->effects.stores && (a->effects.base != b->effects.base ||
				     (u64)a->effects.offset != b->effects.offset + distance);
}

enum transition start_candidates__classify(const struct start_candidates *candidates, u32 from,
					   u32 to, u32 kind)
{
	const struct region *region = candidates->region;
	const struct region_loops *loops = &candidates->loops;
	u32 from_line = region->attributions[from].line, to_line = region->attributions[to].line;
	bool is_copy = start_candidates__signature(candidates, from) ==
		       start_candidates__signature(candidates, to);

	if (candidates->recurses && is_copy && !kind && from != to && candidates->has_later_token)
		return CONTINUES_RUN;
	if (candidates->recurses && !(kind & PASSED_FOREIGN))
		return loops->inner == SURELY || region->is_pure ||
				       flow_graph__instruction(candidates->graph, to)->flow ==
					       FLOW_BRANCH ?
			       UNDECIDED :
		       is_copy && (kind || from == to || loops->is_one_token) ? BEGINS_RUN :
										UNDECIDED;
	/* If the code has a loop and the source shows none, trust the code. */
	if (from == to && kind & PASSED_FOREIGN && loops->inner == SURELY_NOT)
		return BEGINS_RUN;
	if (loops->outer == SURELY_NOT && (region->may_have_copies || !(kind & PASSED_FOREIGN)))
		return CONTINUES_RUN;
	if (kind & PASSED_FOREIGN)
		return BEGINS_RUN;
	if (!is_copy && (to_line > from_line || !region->may_have_copies))
		return CONTINUES_RUN;
	if (loops->inner != SURELY_NOT)
		return from == to ? CONTINUES_RUN : UNDECIDED;
	if ((loops->is_switch || candidates->has_later_token) && !kind && from != to)
		return CONTINUES_RUN;
	if (from == to || kind & PASSED_OWN || to_line < from_line)
		return BEGINS_RUN;
	/*
	 * A struct assignment stores to several addresses. Under an if, two iterations would have a
	 * branch between them.
	 */
	if (is_copy && stores_elsewhere(candidates, from, to))
		return loops->is_conditional ? CONTINUES_RUN : UNDECIDED;
	/* A token makes one call, and one store to an address, but any amount of arithmetic. */
	return is_copy && loops->outer == SURELY && loops->is_one_token && !region->is_pure ?
		       BEGINS_RUN :
		       UNDECIDED;
}

static bool always_reaches_later_token(const struct start_candidates *candidates)
{
	const struct region *region = candidates->region;

	vec__for_each(candidate, &candidates->nodes) {
		AUTO_FREE u8 *paths = xcalloc(candidates->graph->code.all.len, sizeof(*paths));

		start_candidates__walk(candidates, *candidate, false, candidates->is_candidate,
				       paths);
		flow_graph__for_each(node, candidates->graph)
			if (paths[node] & 1 && (region->roles[node] == ROLE_FOREIGN_SIDE_EFFECT ||
						candidates->graph->nodes[node].exit == EXIT_RETURN))
				return false;
	}
	flow_graph__for_each(node, candidates->graph)
		if (region->roles[node] == ROLE_OWN_SIDE_EFFECT && !region->is_pure &&
		    region->attributions[node].position !=
			    region->attributions[candidates->nodes.items[0]].position)
			return true;
	return false;
}

bool start_candidates__miss_a_run(const struct start_candidates *candidates)
{
	const struct region *region = candidates->region;

	if (candidates->loops.outer == SURELY_NOT || !region->may_have_copies)
		return false;
	flow_graph__for_each(from, candidates->graph) {
		if (region->roles[from] != ROLE_OWN_SIDE_EFFECT ||
		    (candidates->is_candidate[from] &&
		     (region->is_pure || !vec__contains(&candidates->nodes, from))))
			continue;

		AUTO_FREE u8 *paths = xcalloc(candidates->graph->code.all.len, sizeof(*paths));

		start_candidates__walk(candidates, from, false, candidates->is_candidate, paths);
		flow_graph__for_each(to, candidates->graph)
			if (paths__passed_foreign(paths[to]) &&
			    region->roles[to] == ROLE_OWN_SIDE_EFFECT &&
			    !candidates->is_candidate[to] &&
			    (candidates->is_candidate[from] ?
				     region->attributions[to].position ==
					     region->attributions[from].position :
				     start_candidates__signature(candidates, to) ==
					     start_candidates__signature(candidates, from)))
				return true;
	}
	return false;
}

struct start_candidates start_candidates__find(struct region *region, bool recurses)
{
	size_t count = region->graph->code.all.len;
	struct start_candidates candidates = { region,
					       region->graph,
					       recurses,
					       .is_candidate = xcalloc(count, sizeof(bool)),
					       xcalloc(count, 1),
					       xcalloc(count, 1) };

	find_nodes(&candidates);
	if (region->line && candidates.loops.inner == SURELY)
		region__include_loop_body(region);
	candidates.has_later_token = candidates.nodes.len &&
				     candidates.nodes.len <= MAX_START_CANDIDATES &&
				     always_reaches_later_token(&candidates);
	return candidates;
}

void start_candidates__free(struct start_candidates *candidates)
{
	vec__free(&candidates->nodes);
	free(candidates->is_candidate);
	free(candidates->transitions);
	free(candidates->paths);
}
