// SPDX-License-Identifier: GPL-2.0-or-later
#include "probe/regions/inlined-exits.h"

#include "probe/flow/callees.h"

/* Each array has a member for each node. */
struct exit_search {
	const struct region *region;
	const struct flow_graph *graph;
	bool *is_entry;
	bool *reaches_side_effect; /* of the copy, with no entry between */
	bool *is_running;	   /* it follows an entry, and reaches a side effect */
	bool *is_last;		   /* the probe goes on it, and not after it */
	bool allows_strays;	   /* an exit may fire for other paths too */
	bool skips_stores;	   /* some exits come before the last store */
};

static void exit_search__free(struct exit_search *search)
{
	free(search->is_entry);
	free(search->reaches_side_effect);
	free(search->is_running);
	free(search->is_last);
}

/* Ignores code that other paths share, which the compiler has made by merging equal tails. */
static void find_paths_to_side_effects(struct exit_search *search)
{
	const struct flow_graph *graph = search->graph;
	AUTO_FREE bool *is_shared =
		search->is_entry[graph->entry] ?
			xcalloc(graph->code.all.len, sizeof(bool)) :
			flow_graph__reachable(graph, graph->entry, search->is_entry);
	AUTO_VEC u32_vec pending = {};

	flow_graph__for_each(node, graph)
		if (search->region->roles[node] == ROLE_OWN_SIDE_EFFECT &&
		    (search->is_entry[node] || (!is_shared[node] && node != graph->entry)))
			vec__push(&pending, node);
	while (pending.len) {
		u32 node = pending.items[--pending.len];

		if (search->reaches_side_effect[node])
			continue;
		search->reaches_side_effect[node] = true;
		vec__for_each(before, &graph->nodes[node].predecessors)
			if (!search->is_entry[node] &&
			    (!is_shared[*before] || search->is_entry[*before]))
				vec__push(&pending, *before);
	}
}

static bool continues_at(const struct exit_search *search, u32 node)
{
	return search->reaches_side_effect[node] && !search->is_entry[node];
}

/*
 * A catch block, which the unwinder enters from the copy's own calls. The graph has no such edge.
 */
static bool starts_handler(const struct exit_search *search, u32 node)
{
	const struct instruction *in = flow_graph__instruction(search->graph, node);
	const char *callee = in->flow == FLOW_CALL &&
					     search->region->roles[node] == ROLE_OWN_SIDE_EFFECT &&
					     search->reaches_side_effect[node] ?
				     target_code__callee(&search->region->finder->graphs.code, in) :
				     NULL;

	return callee && streq(callee, "__cxa_begin_catch");
}

static void find_running(struct exit_search *search)
{
	const struct flow_graph *graph = search->graph;
	AUTO_VEC u32_vec pending = {};

	flow_graph__for_each(node, graph)
		if (search->is_entry[node] || starts_handler(search, node))
			vec__push(&pending, node);
	while (pending.len) {
		u32 node = pending.items[--pending.len];

		if (search->is_running[node])
			continue;
		search->is_running[node] = true;
		vec__for_each(next, &graph->nodes[node].successors)
			if (continues_at(search, *next))
				vec__push(&pending, *next);
	}
}

/* Paths that differ only by arithmetic after the last side effect are followed until they meet. */
static void extend_to_joins(struct exit_search *search)
{
	const struct flow_graph *graph = search->graph;
	AUTO_FREE bool *is_after = xcalloc(graph->code.all.len, sizeof(*is_after));
	AUTO_VEC u32_vec pending = {};

	for (bool grew = true; grew;) {
		grew = false;
		flow_graph__for_each(node, graph) {
			const u32_vec *all = &graph->nodes[node].predecessors;
			bool follows = all->len && !is_after[node] && !search->is_running[node] &&
				       node != graph->entry && !graph->nodes[node].is_root;

			vec__for_each(before, all)
				follows &= search->is_running[*before] ||
					   (is_after[*before] &&
					    search->region->roles[*before] !=
						    ROLE_FOREIGN_SIDE_EFFECT &&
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
			search->is_running[*before] = search->reaches_side_effect[*before] = true;
		}
	}
}

/* Whether only the end of a run leads to @node, and that has not been counted yet. */
static bool follows_only_ends(const struct exit_search *search, u32 node)
{
	if (search->allows_strays)
		return true;
	vec__for_each(before, &search->graph->nodes[node].predecessors)
		if (!search->is_running[*before] || search->is_last[*before])
			return false;
	return node != search->graph->entry && !search->graph->nodes[node].is_root;
}

static bool leads_to_trap(const struct flow_graph *graph, u32 node)
{
	while (graph->nodes[node].successors.len == 1 &&
	       graph->nodes[node].successors.items[0] == node + 1)
		node++;
	return flow_graph__instruction(graph, node)->flow == FLOW_TRAP;
}

static bool ends_run(const struct exit_search *search, u32 next)
{
	return !continues_at(search, next) &&
	       !(region__owns(search->region, next) && leads_to_trap(search->graph, next));
}

/*
 * Marks the instructions that take the probe themselves, since no successor can. Returns one that
 * also has a successor inside the run, or NO_NODE.
 */
static u32 find_last_instructions(struct exit_search *search)
{
	const struct flow_graph *graph = search->graph;

	for (bool grew = true; grew;) {
		grew = false;
		flow_graph__for_each(node, graph) {
			bool is_last =
				     graph->nodes[node].exit || !search->reaches_side_effect[node],
			     goes_on = false;

			if (!search->is_running[node] || search->is_last[node])
				continue;
			vec__for_each(next, &graph->nodes[node].successors) {
				is_last |= ends_run(search, *next) &&
					   !follows_only_ends(search, *next);
				goes_on |= continues_at(search, *next);
			}
			if (is_last && goes_on)
				return node;
			search->is_last[node] = is_last;
			grew |= is_last;
		}
	}
	return NO_NODE;
}

/* Ends the run at a branch, if the rest of it has no loop and no call that may block or unwind. */
static bool end_at_branch(struct exit_search *search, u32 branch)
{
	const struct flow_graph *graph = search->graph;
	AUTO_FREE bool *stops = xcalloc(graph->code.all.len, sizeof(*stops));

	flow_graph__for_each(node, graph)
		stops[node] = !continues_at(search, node);

	AUTO_FREE bool *after = flow_graph__reachable(graph, branch, stops);

	flow_graph__for_each(node, graph) {
		const struct instruction *in = flow_graph__instruction(graph, node);

		if (!after[node] || stops[node])
			continue;

		AUTO_FREE bool *again = flow_graph__is_join(graph, node) ?
						flow_graph__reachable(graph, node, stops) :
						NULL;

		if ((again && again[node]) || graph->nodes[node].exit > EXIT_RETURN ||
		    (in->flow == FLOW_CALL && !site_finder__may_cross(search->region->finder, in)))
			return false;
		search->reaches_side_effect[node] = search->is_running[node] = false;
		search->skips_stores |= in->effects.stores || in->flow == FLOW_CALL;
	}
	memset(search->is_last, 0, graph->code.all.len * sizeof(*search->is_last));
	return true;
}

/* The compiler merges equal throws, and attributes the code to only one of them. */
static bool may_end_in_throw(const struct exit_search *search)
{
	const struct flow_graph *graph = search->graph;

	flow_graph__for_each(branch, graph) {
		if (!search->is_running[branch] ||
		    flow_graph__instruction(graph, branch)->flow != FLOW_BRANCH)
			continue;
		vec__for_each(next, &graph->nodes[branch].successors) {
			const struct instruction *last = flow_graph__instruction(
				graph, region__next_branch(search->region, *next));

			if (ends_run(search, *next) && last->flow == FLOW_CALL &&
			    !streq(last->import ?: "", "_Unwind_Resume") &&
			    target_code__call_behaviour(&search->region->finder->graphs.code,
							last) &
				    CALL_UNWINDS)
				return true;
		}
	}
	return false;
}

static const char *add_exits(struct exit_search *search, const struct site *model, site_vec *sites)
{
	const struct flow_graph *graph = search->graph;
	struct site_finder *finder = search->region->finder;
	AUTO_FREE bool *is_exit = xcalloc(graph->code.all.len, sizeof(*is_exit));
	const char *reason = NULL;

	if (may_end_in_throw(search))
		reason =
			"an inlined copy ends in a branch to a throw that may be its own; --no-inlines leaves such copies out";
	for (u32 branch; (branch = find_last_instructions(search)) != NO_NODE;) {
		if (end_at_branch(search, branch))
			continue;
		reason =
			"an inlined copy ends in a branch to code that other paths share; --no-inlines leaves such copies out";
		search->is_last[branch] = true;
	}
	flow_graph__for_each(node, graph) {
		const struct instruction *in = flow_graph__instruction(graph, node);

		vec__for_each(next, &graph->nodes[node].successors)
			is_exit[*next] |= search->is_running[node] && !search->is_last[node] &&
					  ends_run(search, *next);
		if (!search->is_last[node])
			continue;
		site__move_across(vec__push(sites, *model), in, in->address);
		vec__last(sites)->changed_registers = 0;
		if ((in->flow == FLOW_CALL || graph->nodes[node].exit > EXIT_RETURN) &&
		    search->reaches_side_effect[node] &&
		    callees__may_not_return(finder->target,
					    callees__of_call(&finder->graphs, in, UINT64_MAX)))
			reason =
				"an inlined copy ends in a call that may not return; --no-inlines leaves such copies out";
		else if (in->flow == FLOW_CALL && search->reaches_side_effect[node] &&
			 finder->options->timing.is_on)
			reason =
				"an inlined copy ends in a call whose time would be left out; --no-inlines leaves such copies out";
	}
	flow_graph__for_each(node, graph) {
		if (!is_exit[node])
			continue;
		vec__push(sites, *model)->address = flow_graph__instruction(graph, node)->address;
		vec__last(sites)->is_after_end = true;
	}
	return reason;
}

/*
 * When calls are timed, an exit without an entry is ignored. It would be mistaken only for the end
 * of a run that an exception has cut short.
 */
static bool may_ignore_strays(const struct exit_search *search)
{
	struct site_finder *finder = search->region->finder;

	if (!finder->options->timing.is_on)
		return false;
	flow_graph__for_each(node, search->graph) {
		const struct instruction *in = flow_graph__instruction(search->graph, node);

		if (search->is_running[node] && in->flow == FLOW_CALL &&
		    callees__may_not_return(finder->target,
					    callees__of_call(&finder->graphs, in, UINT64_MAX) &
						    ~CALL_EXITS))
			return false;
	}
	return true;
}

void inlined_exits__find(const struct region *region, const site_vec *entries, site_vec *sites)
{
	size_t count = region->graph->code.all.len, before = sites->len;
	GUARD(exit_search__free)
	struct exit_search search = { region,
				      region->graph,
				      xcalloc(count, sizeof(bool)),
				      xcalloc(count, sizeof(bool)),
				      xcalloc(count, sizeof(bool)),
				      .is_last = xcalloc(count, sizeof(bool)) };
	const char *reason = NULL;

	if (!entries->len)
		return;
	vec__for_each(entry, entries) {
		u32 node = flow_graph__node_at(region->graph, entry->address);

		reason = reason ?: entry->reject_reason;
		if (node == NO_NODE || search.is_entry[node])
			reason = "two of its calls start at one instruction";
		else
			search.is_entry[node] = true;
	}
	find_paths_to_side_effects(&search);
	find_running(&search);
	extend_to_joins(&search);
	search.allows_strays = may_ignore_strays(&search);

	struct site model = entries->items[0];

	model.is_exit = true;
	model.reject_reason = NULL;
	model.latest_address = model.changed_registers = model.changes_memory = 0;
	model.no_retval_reason =
		"is in no fixed place where the function is inlined; --no-inlines leaves those copies out";

	const char *own = add_exits(&search, &model, sites);

	for (size_t i = before; i < sites->len; i++)
		sites->items[i].changes_memory |= search.skips_stores;
	model.reject_reason = reason ?: own;
	model.is_unplaced = true;
	if (model.reject_reason)
		vec__push(sites, model);
}
