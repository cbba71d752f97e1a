// SPDX-License-Identifier: GPL-2.0-or-later
#include "probe/regions/starts.h"

#include "probe/regions/start-candidates.h"

static void classify_candidates(struct start_candidates *candidates)
{
	size_t count = candidates->graph->code.all.len;

	flow_graph__for_each(node, candidates->graph)
		if (node == candidates->graph->entry || candidates->graph->nodes[node].is_root)
			start_candidates__walk(candidates, node, true, candidates->is_candidate,
					       candidates->paths);
	vec__for_each(candidate, &candidates->nodes)
		candidates->transitions[*candidate] =
			candidates->paths[*candidate] ? BEGINS_RUN : 0;
	vec__for_each(from, &candidates->nodes) {
		AUTO_FREE u8 *paths = xcalloc(count, sizeof(*paths));

		start_candidates__walk(candidates, *from, false, candidates->is_candidate, paths);
		vec__for_each(to, &candidates->nodes)
			for (u32 kind = 0; kind < PATH_KINDS; kind++)
				if (paths[*to] >> kind & 1) {
					enum transition transition = start_candidates__classify(
						candidates, *from, *to, kind);

					candidates->transitions[*to] |= transition;
					candidates->repeats |= transition != CONTINUES_RUN &&
							       !(kind & PASSED_FOREIGN);
				}
		flow_graph__for_each(node, candidates->graph)
			candidates->paths[node] |= paths[node];
	}
}

/* Variables are most likely intact at the first instruction, unless that may be another copy's. */
static u32 first_instruction(const struct start_candidates *candidates, u32 candidate)
{
	const struct region *region = candidates->region;
	u32 first = candidate, line = region->attributions[candidate].line;

	for (u32 node = candidate;
	     (node = flow_graph__previous_in_block(candidates->graph, node)) != NO_NODE &&
	     region->roles[node] < ROLE_OWN_SIDE_EFFECT;) {
		u32 own = region->attributions[node].line;

		if (region->roles[node] == ROLE_OWN && own &&
		    own < line + (candidates->nodes.len == 1 && !candidates->recurses))
			first = node;
	}
	return first;
}

static void add_site(const struct start_candidates *candidates, const struct site *model, u32 node,
		     site_vec *sites)
{
	struct site *site = vec__push(sites, *model);

	site->address = flow_graph__instruction(candidates->graph, node)->address;
	site->scope =
		scope__at(candidates->region->scope, site->address, !candidates->region->line);
}

/* The candidate heads a loop of the region's own, so a probe goes on each edge into that loop. */
static bool add_loop_entries(const struct start_candidates *candidates, const struct site *model,
			     u32 candidate, site_vec *sites)
{
	const struct flow_graph *graph = candidates->graph;
	u32 head = candidate;

	for (u32 node = candidate;
	     node != NO_NODE &&
	     (node == candidate || candidates->region->roles[node] < ROLE_OWN_SIDE_EFFECT);
	     node = flow_graph__previous_in_block(graph, node))
		head = node;
	if (head == graph->entry || !flow_graph__is_join(graph, head))
		return false;
	vec__for_each(before, &graph->nodes[head].predecessors) {
		const struct instruction *in = flow_graph__instruction(graph, *before);
		u8 paths = candidates->paths[*before];

		if (candidates->region->roles[*before] == ROLE_OWN_SIDE_EFFECT &&
		    (candidates->is_candidate[*before] || !paths__passed_foreign(paths)))
			continue;
		if (candidates->region->roles[*before] == ROLE_NONE ||
		    candidates->region->roles[*before] == ROLE_OWN) {
			if (!paths__passed_foreign(paths))
				continue;
			if (paths__stayed_inside(paths))
				return false;
		}
		if (!site_finder__may_cross(candidates->region->finder, in))
			return false;
		add_site(candidates, model, head, sites);
		site__move_across(vec__last(sites), in, in->address);
	}
	return true;
}

static const char *add_sites(const struct start_candidates *candidates, const struct site *model,
			     site_vec *sites)
{
	AUTO_VEC u32_vec starts = {};
	size_t before = sites->len;

	vec__for_each(candidate, &candidates->nodes) {
		u8 transition = candidates->transitions[*candidate];

		const char *cause =
			transition & UNDECIDED ?
				region__check_transforms(candidates->region, &candidates->nodes) :
				NULL;

		if (cause)
			return cause;
		if (transition & UNDECIDED)
			return candidates->recurses ?
				       "the compiler has turned its recursion into a loop" :
			       candidates->loops.outer == UNSURE ||
					       candidates->loops.inner == UNSURE ?
				       "the compiler has repeated its code, and kperf cannot tell from the source, if that is at hand, whether each copy is another run" :
				       "the compiler has repeated its code in a way that does not show where each run starts";
		if (transition == (BEGINS_RUN | CONTINUES_RUN) &&
		    !add_loop_entries(candidates, model, *candidate, sites))
			return "no instruction runs just once each time that it does";
		if (transition != BEGINS_RUN)
			continue;
		add_site(candidates, model, first_instruction(candidates, *candidate), sites);
		vec__last(sites)->latest_address =
			flow_graph__instruction(candidates->graph, *candidate)->address;
	}
	for (size_t i = before; i < sites->len; i++)
		vec__push(&starts, flow_graph__node_at(candidates->graph, sites->items[i].address));
	if (start_candidates__miss_a_run(candidates))
		return "the compiler has removed the start of some of its copies";
	return region__check_transforms(candidates->region, &starts);
}

bool starts__find(struct region *region, const struct site *model, bool recurses, site_vec *sites)
{
	GUARD(start_candidates__free)
	struct start_candidates candidates = start_candidates__find(region, recurses);
	const char *reason = "the compiler has made more copies of it than kperf follows";
	size_t before = sites->len;

	if (!candidates.nodes.len)
		return false;
	if (candidates.nodes.len <= MAX_START_CANDIDATES) {
		classify_candidates(&candidates);
		reason = add_sites(&candidates, model, sites);
	}
	if (sites->len == before)
		add_site(&candidates, model, candidates.nodes.items[0], sites);
	vec__last(sites)->reject_reason = vec__last(sites)->reject_reason ?: reason;
	return candidates.repeats;
}
