// SPDX-License-Identifier: GPL-2.0-or-later
#include "probe/markers.h"

static const char shares_address[] =
	"it has no instruction of its own there, and other code leads to the same address";

static void move_before_label(const struct flow_graph *graph, u32 node, struct site *site)
{
	const struct instruction *before = flow_graph__instruction(graph, node - 1);

	if (!node || !vec__contains(&graph->nodes[node].predecessors, node - 1) || before->flow)
		site->flaw = "it starts with a loop, and no instruction runs just once before that";
	else
		site__move_across(site, before, before->address);
}

static bool is_entered_from_above(const struct flow_graph *graph, u32 node)
{
	return node == graph->entry ||
	       (node && vec__contains(&graph->nodes[node].predecessors, node - 1) &&
		flow_graph__instruction(graph, node - 1)->flow != FLOW_JUMP);
}

static bool heads_own_loop(const struct region *region, u32 node)
{
	AUTO_FREE bool *is_foreign = xcalloc(region->graph->code.all.len, sizeof(*is_foreign));

	flow_graph__for_each(other, region->graph) is_foreign[other] =
		region->roles[other] == ROLE_FOREIGN_ANCHOR;

	AUTO_FREE bool *reached = flow_graph__reachable(region->graph, node, is_foreign);

	return reached[node] && !is_foreign[node];
}

void markers__place_entry(const struct region *region, struct site *site)
{
	const struct flow_graph *graph = region->graph;
	u32 node = flow_graph__node_at(graph, site->address);

	if (node == NO_NODE || !flow_graph__is_join(graph, node) ||
	    !is_entered_from_above(graph, node))
		return;

	u32 own = region__next_own(region, node);

	if (own == NO_NODE) {
		site->flaw = shares_address;
		return;
	}
	if (!heads_own_loop(region, node))
		return;

	struct region_loops loops = region__loops(region, own);

	if (loops.inner == SURELY_NOT)
		return;
	if (loops.outer == SURELY_NOT || loops.inner == SURELY ||
	    region->finder->target->kind != BINARY_USER)
		move_before_label(graph, node, site);
	else
		site->flaw =
			"it starts a loop, and without the source kperf cannot tell whether that is its own";
}

static bool is_statement_of(const struct region *region, const struct statement *marker)
{
	const struct scope *owner = attribution__owner(region->scope, marker);

	return owner && scope__function(owner).die == scope__function(region->scope).die;
}

/* A jump from @node's own successors comes back to it. */
static bool heads_loop(const struct flow_graph *graph, u32 node)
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

/* Indentation shows which of the statements at one address are inside a loop, or under an if. */
void markers__place_line(const struct region *region, const statement_vec *markers,
			 const struct statement *marker, struct site *site)
{
	const struct flow_graph *graph = region->graph;
	u32 node = flow_graph__node_at(graph, site->address);
	bool has_deeper = false, has_shallower = false;

	if (node == NO_NODE || !flow_graph__is_join(graph, node) ||
	    !is_entered_from_above(graph, node))
		return;
	for (const struct statement *later = marker + 1;
	     later <= vec__last(markers) && later->address == marker->address; later++) {
		if (!is_statement_of(region, later))
			continue;
		has_deeper |= later->column > marker->column && later->line >= marker->line;
		has_shallower |= later->column < marker->column && later->line > marker->line;
	}
	if (has_deeper && heads_loop(graph, node))
		move_before_label(graph, node, site);
	else if (has_shallower && region__next_own(region, node) == NO_NODE)
		site->flaw = shares_address;
}

static const struct statement *first_statement(const struct region *region,
					       const statement_vec *markers, u64 entry)
{
	struct scope_function function = scope__function(region->scope);
	bool has_begun = false;

	/* The marker of the entry itself is the function's first. */
	vec__for_each(marker, markers) {
		if (marker->address < entry || marker->line < function.line ||
		    !is_statement_of(region, marker))
			continue;
		if (has_begun)
			return marker;
		has_begun = true;
	}
	return NULL;
}

void markers__find_repeated_start(const struct region *region, const site_vec *entries,
				  u64_vec *addresses)
{
	const struct flow_graph *graph = region->graph;
	AUTO_FREE bool *is_entry = xcalloc(graph->code.all.len, sizeof(*is_entry));
	AUTO_VEC statement_vec markers = {};
	bool repeats = false;

	attribution__markers(region->scope, &graph->code, &markers);

	const struct statement *first = first_statement(region, &markers, entries->items->address);

	vec__for_each(marker, &markers)
		if (first && marker->line == first->line && marker->column == first->column &&
		    !vec__contains(addresses, marker->address) && is_statement_of(region, marker))
			vec__push(addresses, marker->address);
	vec__for_each(entry, entries)
		if (flow_graph__node_at(graph, entry->address) != NO_NODE)
			is_entry[flow_graph__node_at(graph, entry->address)] =
				scope__function(region->scope).is_inlined;
	vec__for_each(from, addresses) {
		AUTO_FREE bool *reached =
			flow_graph__reachable(graph, flow_graph__node_at(graph, *from), is_entry);

		vec__for_each(to, addresses)
			repeats |= reached[flow_graph__node_at(graph, *to)] &&
				   !is_entry[flow_graph__node_at(graph, *to)];
	}
	addresses->len = repeats ? addresses->len : 0;
}
