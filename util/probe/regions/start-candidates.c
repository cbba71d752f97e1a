// SPDX-License-Identifier: GPL-2.0-or-later
#include "probe/regions/start-candidates.h"

u64 leads__signature(const struct leads *leads, u32 node)
{
	const struct instruction *in = flow_graph__instruction(leads->graph, node);
	u64 position = leads->region->attributions[node].position;

	if (!leads->region->may_have_copies)
		return node;
	if (in->flow == FLOW_BRANCH)
		return position;
	/* What a call or a store is aimed at may differ too, but is all that tells a macro's apart.
	 */
	u64 aim = leads->loops.is_one_token ? 0 :
		  in->import		    ? hash__bytes(in->import, strlen(in->import)) :
		  in->flow		    ? in->target :
		  in->effects.base == leads->region->finder->target->arch->program_counter ?
			     in->address + in->size + in->effects.offset :
			     0;

	if (in->flow || in->effects.stores)
		return hash__u64(hash__u64(position) + !in->flow) + aim;
	return hash__u64(position) + hash__bytes(in->mnemonic, strlen(in->mnemonic));
}

void leads__walk(const struct leads *leads, u32 from, bool is_start, const bool *ends, u8 *paths)
{
	const struct region *region = leads->region;
	AUTO_VEC u64_vec pending = {};

	if (is_start)
		vec__push(&pending, (u64)from * PATH_KINDS + PASSED_FOREIGN);
	else
		vec__for_each(next, &leads->graph->nodes[from].successors)
			vec__push(&pending, (u64)*next * PATH_KINDS);
	while (pending.len) {
		u32 node = *vec__last(&pending) / PATH_KINDS,
		    kind = *vec__last(&pending) % PATH_KINDS;

		pending.len--;
		if (paths[node] >> kind & 1)
			continue;
		paths[node] |= 1 << kind;
		if (region->roles[node] == ROLE_FOREIGN_ANCHOR)
			kind |= PASSED_FOREIGN;
		if (region->roles[node] == ROLE_OWN_ANCHOR &&
		    region->attributions[node].position != region->attributions[from].position)
			kind |= PASSED_OWN;
		vec__for_each(next, &leads->graph->nodes[node].successors)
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
static void find_nodes(struct leads *leads)
{
	const struct region *region = leads->region;
	size_t count = leads->graph->code.all.len;
	AUTO_FREE bool *is_anchor = xcalloc(count, sizeof(*is_anchor));
	AUTO_FREE u8 *paths = xcalloc(count, sizeof(*paths));
	AUTO_VEC u64_vec first = {};
	bool has_statement = false;

	flow_graph__for_each(node, leads->graph)
		has_statement |= region->roles[node] == ROLE_OWN_ANCHOR &&
				 region->attributions[node].starts_statement;
	flow_graph__for_each(node, leads->graph)
		is_anchor[node] = region->roles[node] == ROLE_OWN_ANCHOR &&
				  (region->attributions[node].starts_statement || !has_statement ||
				   region->may_have_copies);
	for (int from_roots = 0; from_roots < 2 && !first.len; from_roots++) {
		flow_graph__for_each(node, leads->graph)
			if (from_roots ? leads->graph->nodes[node].is_root :
					 node == leads->graph->entry)
				leads__walk(leads, node, true, is_anchor, paths);
		flow_graph__for_each(node, leads->graph) {
			if (!is_anchor[node] || !paths[node])
				continue;
			if (!first.len)
				leads->loops = region__loops(region, node);
			vec__push(&first, leads__signature(leads, node));
		}
	}
	flow_graph__for_each(node, leads->graph) {
		u64 own = is_anchor[node] ? leads__signature(leads, node) : 0;

		leads->is_lead[node] = is_anchor[node] && vec__contains(&first, own);
		if (leads->is_lead[node])
			vec__push(&leads->nodes, node);
	}
}

static bool stores_elsewhere(const struct leads *leads, u32 from, u32 to)
{
	const struct instruction *a = flow_graph__instruction(leads->graph, from),
				 *b = flow_graph__instruction(leads->graph, to);
	bool is_relative = a->effects.base == leads->region->finder->target->arch->program_counter;
	u64 distance = is_relative ? b->address + b->size - a->address - a->size : 0;

	return a->effects.stores && (a->effects.base != b->effects.base ||
				     (u64)a->effects.offset != b->effects.offset + distance);
}

enum verdict leads__judge(const struct leads *leads, u32 from, u32 to, u32 kind)
{
	const struct region *region = leads->region;
	const struct region_loops *loops = &leads->loops;
	u32 from_line = region->attributions[from].line, to_line = region->attributions[to].line;
	bool is_copy = leads__signature(leads, from) == leads__signature(leads, to);

	if (leads->recurses && is_copy && !kind && from != to && leads->has_later_token)
		return CONTINUES;
	if (leads->recurses && !(kind & PASSED_FOREIGN))
		return loops->inner == SURELY || region->is_pure ||
				       flow_graph__instruction(leads->graph, to)->flow ==
					       FLOW_BRANCH ?
			       UNDECIDED :
		       is_copy && (kind || from == to || loops->is_one_token) ? BEGINS :
										UNDECIDED;
	/* Where the code shows a loop and the source shows none, the code is right. */
	if (from == to && kind & PASSED_FOREIGN && loops->inner == SURELY_NOT)
		return BEGINS;
	if (loops->outer == SURELY_NOT && (region->may_have_copies || !(kind & PASSED_FOREIGN)))
		return CONTINUES;
	if (kind & PASSED_FOREIGN)
		return BEGINS;
	if (!is_copy && (to_line > from_line || !region->may_have_copies))
		return CONTINUES;
	if (loops->inner != SURELY_NOT)
		return from == to ? CONTINUES : UNDECIDED;
	if ((loops->is_switch || leads->has_later_token) && !kind && from != to)
		return CONTINUES;
	if (from == to || kind & PASSED_OWN || to_line < from_line)
		return BEGINS;
	/* The assignment of a struct stores to several addresses. Under an if, turns have a branch
	 * between. */
	if (is_copy && stores_elsewhere(leads, from, to))
		return loops->is_conditional ? CONTINUES : UNDECIDED;
	/* A token makes one call, and one store to an address, but any amount of arithmetic. */
	return is_copy && loops->outer == SURELY && loops->is_one_token && !region->is_pure ?
		       BEGINS :
		       UNDECIDED;
}

static bool always_reaches_later_token(const struct leads *leads)
{
	const struct region *region = leads->region;

	vec__for_each(lead, &leads->nodes) {
		AUTO_FREE u8 *paths = xcalloc(leads->graph->code.all.len, sizeof(*paths));

		leads__walk(leads, *lead, false, leads->is_lead, paths);
		flow_graph__for_each(node, leads->graph)
			if (paths[node] & 1 && (region->roles[node] == ROLE_FOREIGN_ANCHOR ||
						leads->graph->nodes[node].exit == EXIT_RETURN))
				return false;
	}
	flow_graph__for_each(node, leads->graph)
		if (region->roles[node] == ROLE_OWN_ANCHOR && !region->is_pure &&
		    region->attributions[node].position !=
			    region->attributions[leads->nodes.items[0]].position)
			return true;
	return false;
}

bool leads__miss_a_run(const struct leads *leads)
{
	const struct region *region = leads->region;

	if (leads->loops.outer == SURELY_NOT || !region->may_have_copies)
		return false;
	flow_graph__for_each(from, leads->graph) {
		if (region->roles[from] != ROLE_OWN_ANCHOR ||
		    (leads->is_lead[from] &&
		     (region->is_pure || !vec__contains(&leads->nodes, from))))
			continue;

		AUTO_FREE u8 *paths = xcalloc(leads->graph->code.all.len, sizeof(*paths));

		leads__walk(leads, from, false, leads->is_lead, paths);
		flow_graph__for_each(to, leads->graph)
			if (paths__passed_foreign(paths[to]) &&
			    region->roles[to] == ROLE_OWN_ANCHOR && !leads->is_lead[to] &&
			    (leads->is_lead[from] ?
				     region->attributions[to].position ==
					     region->attributions[from].position :
				     leads__signature(leads, to) == leads__signature(leads, from)))
				return true;
	}
	return false;
}

struct leads leads__find(struct region *region, bool recurses)
{
	size_t count = region->graph->code.all.len;
	struct leads leads = { region,
			       region->graph,
			       recurses,
			       .is_lead = xcalloc(count, sizeof(bool)),
			       xcalloc(count, 1),
			       xcalloc(count, 1) };

	find_nodes(&leads);
	if (region->line && leads.loops.inner == SURELY)
		region__include_loop_body(region);
	leads.has_later_token = leads.nodes.len && leads.nodes.len <= MAX_LEADS &&
				always_reaches_later_token(&leads);
	return leads;
}

void leads__free(struct leads *leads)
{
	vec__free(&leads->nodes);
	free(leads->is_lead);
	free(leads->verdicts);
	free(leads->paths);
}
