// SPDX-License-Identifier: GPL-2.0-or-later
#include "probe/inlined-exits.h"

#include "probe/callees.h"

/* Each array has a member for each node. */
struct exit_search {
	const struct region *region;
	const struct flow_graph *graph;
	bool *is_entry;
	bool *is_ahead;	  /* it is an anchor of the copy, or leads to one with no entry between */
	bool *is_running; /* it can run after an entry, and is ahead */
	bool *is_exit;
};

static void exit_search__free(struct exit_search *search)
{
	free(search->is_entry);
	free(search->is_ahead);
	free(search->is_running);
	free(search->is_exit);
}

/* Code that other paths share, because the compiler has merged equal endings, shows nothing. */
static void find_ahead(struct exit_search *search)
{
	const struct flow_graph *graph = search->graph;
	AUTO_FREE bool *is_shared =
		search->is_entry[graph->entry] ?
			xcalloc(graph->code.all.len, sizeof(bool)) :
			flow_graph__reachable(graph, graph->entry, search->is_entry);
	AUTO_VEC u32_vec pending = {};

	flow_graph__for_each(node, graph) if (search->region->roles[node] == ROLE_OWN_ANCHOR &&
					      (search->is_entry[node] ||
					       (!is_shared[node] && node != graph->entry)))
		vec__push(&pending, node);
	while (pending.len) {
		u32 node = pending.items[--pending.len];

		if (search->is_ahead[node])
			continue;
		search->is_ahead[node] = true;
		vec__for_each(before, &graph->nodes[node].predecessors)
			if (!search->is_entry[node] &&
			    (!is_shared[*before] || search->is_entry[*before]))
				vec__push(&pending, *before);
	}
}

static bool goes_on_at(const struct exit_search *search, u32 node)
{
	return search->is_ahead[node] && !search->is_entry[node];
}

/* The unwinder leads there from the copy's own calls, in a way that the graph does not show. */
static bool starts_handler(const struct exit_search *search, u32 node)
{
	const struct instruction *in = flow_graph__instruction(search->graph, node);
	const char *callee = in->flow == FLOW_CALL &&
					     search->region->roles[node] == ROLE_OWN_ANCHOR &&
					     search->is_ahead[node] ?
				     target_code__callee(&search->region->finder->graphs.code, in) :
				     NULL;

	return callee && streq(callee, "__cxa_begin_catch");
}

static void find_running(struct exit_search *search)
{
	const struct flow_graph *graph = search->graph;
	AUTO_VEC u32_vec pending = {};

	flow_graph__for_each(node,
			     graph) if (search->is_entry[node] || starts_handler(search, node))
		vec__push(&pending, node);
	while (pending.len) {
		u32 node = pending.items[--pending.len];

		if (search->is_running[node])
			continue;
		search->is_running[node] = true;
		vec__for_each(next, &graph->nodes[node].successors)
			if (goes_on_at(search, *next))
				vec__push(&pending, *next);
	}
}

/* Paths that differ only by some arithmetic after the last anchor are followed until they meet. */
static void extend_to_joins(struct exit_search *search)
{
	const struct flow_graph *graph = search->graph;
	AUTO_FREE bool *is_after = xcalloc(graph->code.all.len, sizeof(*is_after));
	AUTO_VEC u32_vec pending = {};

	for (bool grew = true; grew;) {
		grew = false;
		flow_graph__for_each(node, graph)
		{
			const u32_vec *all = &graph->nodes[node].predecessors;
			bool follows = all->len && !is_after[node] && !search->is_running[node] &&
				       node != graph->entry && !graph->nodes[node].is_root;

			vec__for_each(before, all)
				follows &= search->is_running[*before] ||
					   (is_after[*before] &&
					    search->region->roles[*before] != ROLE_FOREIGN_ANCHOR &&
					    flow_graph__instruction(graph, *before)->flow !=
						    FLOW_CALL);
			is_after[node] |= follows;
			grew |= follows;
			if (follows && all->len > 1)
				vec__push(&pending, node);
		}
	}
	while (pending.len) {
		u32 node = pending.items[--pending.len];

		vec__for_each(before, &graph->nodes[node].predecessors) {
			if (!search->is_running[*before])
				vec__push(&pending, *before);
			search->is_running[*before] = search->is_ahead[*before] = true;
		}
	}
}

/* Whether only the end of a run leads to @node. */
static bool follows_only_ends(const struct exit_search *search, u32 node)
{
	vec__for_each(before, &search->graph->nodes[node].predecessors)
		if (!search->is_running[*before])
			return false;
	return node != search->graph->entry && !search->graph->nodes[node].is_root;
}

static bool never_comes_back(const struct flow_graph *graph, u32 node)
{
	while (graph->nodes[node].successors.len == 1 &&
	       graph->nodes[node].successors.items[0] == node + 1)
		node++;
	return !graph->nodes[node].successors.len && !graph->nodes[node].exit;
}

/* With no place after the last instruction, the probe goes on it. */
static const char *exit_at_last(struct exit_search *search, u32 node)
{
	struct site_finder *finder = search->region->finder;
	const struct instruction *in = flow_graph__instruction(search->graph, node);

	search->is_exit[node] = true;
	if (search->graph->nodes[node].successors.len > 1 || in->flow == FLOW_BRANCH)
		return "an inlined copy ends in a branch to code that other paths share; --no-inlines leaves such copies out";
	if ((in->flow == FLOW_CALL || search->graph->nodes[node].exit == EXIT_TAIL_CALL) &&
	    callees__may_not_return(finder->target,
				    callees__of_call(&finder->graphs, in, UINT64_MAX)))
		return "an inlined copy ends in a call that may not return; --no-inlines leaves such copies out";
	return NULL;
}

static const char *find_exits_after(struct exit_search *search, u32 node)
{
	const struct flow_node *from = &search->graph->nodes[node];

	if (from->exit || !search->is_ahead[node])
		return exit_at_last(search, node);
	vec__for_each(next, &from->successors) {
		if (goes_on_at(search, *next) ||
		    (region__owns(search->region, *next) && never_comes_back(search->graph, *next)))
			continue;
		if (!follows_only_ends(search, *next))
			return exit_at_last(search, node);
		search->is_exit[*next] = true;
	}
	return NULL;
}

void inlined_exits__find(const struct region *region, const site_vec *entries, site_vec *sites)
{
	size_t count = region->graph->code.all.len;
	GUARD(exit_search__free) struct exit_search search = { region, .graph = region->graph };
	const char *flaw = NULL;

	if (!entries->len)
		return;
	search.is_entry = xcalloc(count, sizeof(bool));
	search.is_ahead = xcalloc(count, sizeof(bool));
	search.is_running = xcalloc(count, sizeof(bool));
	search.is_exit = xcalloc(count, sizeof(bool));
	vec__for_each(entry, entries) {
		u32 node = flow_graph__node_at(region->graph, entry->address);

		flaw = flaw ?: entry->flaw;
		if (search.is_entry[node])
			flaw = "two of its calls start at one instruction";
		search.is_entry[node] = true;
	}
	find_ahead(&search);
	find_running(&search);
	extend_to_joins(&search);
	flow_graph__for_each(node, region->graph)
	{
		const char *own = search.is_running[node] ? find_exits_after(&search, node) : NULL;

		flaw = flaw ?: own;
	}

	struct site model = entries->items[0];

	model.is_exit = true;
	model.flaw = NULL;
	model.last_choice = model.changed_registers = model.changes_memory = 0;
	model.no_result =
		"is in no fixed place where the function is inlined; --no-inlines leaves those copies out";
	flow_graph__for_each(node, region->graph) if (search.is_exit[node]) vec__push(sites, model)
		->address = flow_graph__instruction(region->graph, node)->address;
	model.flaw = flaw;
	model.is_unplaced = true;
	if (flaw)
		vec__push(sites, model);
}
