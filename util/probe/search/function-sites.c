// SPDX-License-Identifier: GPL-2.0-or-later
#include "probe/search/function-sites.h"

#include <ctype.h>

#include "probe/flow/callers.h"
#include "probe/regions/inlined-exits.h"
#include "probe/regions/marker-check.h"
#include "probe/regions/markers.h"
#include "probe/regions/starts.h"
#include "probe/search/function-match.h"

#define LONGEST_STACK_CHECK 8 /* instructions */

static const char became_loop[] = "the compiler has turned its recursion into a loop";

/* Whether the source calls the function in more places on one line than the code does. */
static bool has_lost_calls(const struct region *region, const u32_vec *lines)
{
	struct scope_function function = scope__function(region->scope);
	AUTO_FREE char *name = xstrndup(function.name, strcspn(function.name, "<"));

	vec__for_each(line, lines) {
		AUTO_VEC u64_vec positions = {};
		size_t wanted = 0;

		vec__for_each(other, lines)
			wanted += *other == *line;
		flow_graph__for_each(node, region->graph) {
			const struct attribution *source = &region->attributions[node];
			const char *callee =
				source->is_inside && (source->line == *line || !source->line) ?
					target_code__callee(
						&region->finder->graphs.code,
						flow_graph__instruction(region->graph, node)) :
					NULL;

			if (callee && strstr(callee, name) &&
			    !vec__contains(&positions, source->position) &&
			    (flow_graph__instruction(region->graph, node)->flow == FLOW_CALL ||
			     region->graph->nodes[node].exit))
				vec__push(&positions, source->position);
		}
		if (positions.len < wanted)
			return true;
	}
	return false;
}

/*
 * Replaces the entries by the copies of the first statement, if that runs again for a recursive
 * call.
 */
static bool use_repeated_start(const struct region *region, site_vec *entries)
{
	AUTO_VEC u64_vec addresses = {};
	struct site model = entries->items[0];

	markers__find_repeated_start(region, entries, &addresses);
	if (addresses.len)
		entries->len = 0;
	vec__for_each(address, &addresses) {
		struct site *site = vec__push(entries, model);

		site->address = *address;
		site->scope = scope__at(region->scope, *address, false);
		site->symbol = NULL;
		site->changed_registers = site->changes_memory = 0;
		site->reject_reason = attribution__has_labels(region->scope) ? became_loop : NULL;
	}
	return addresses.len;
}

static bool has_loop(const struct flow_graph *graph)
{
	flow_graph__for_each(node, graph)
		vec__for_each(next, &graph->nodes[node].successors)
			if (*next <= node)
				return true;
	return false;
}

static bool inlines_itself(const struct region *region, const struct site *copy)
{
	if (!copy->source || scope__function(region->scope).is_inlined)
		return false;
	function__for_each_instance(instance, &region->finder->target->debug.index, copy->source)
		if (instance->is_inlined &&
		    flow_graph__node_at(region->graph, instance->entry) != NO_NODE)
			return has_loop(region->graph);
	return false;
}

static bool starts_in_loop(const struct region *region, const site_vec *entries)
{
	const struct flow_graph *graph = region->graph;
	u32 node = flow_graph__node_at(graph, entries->items->address);

	while (node != NO_NODE && region->roles[node] != ROLE_OWN_SIDE_EFFECT &&
	       graph->nodes[node].successors.len == 1 &&
	       graph->nodes[node].successors.items[0] > node)
		node = graph->nodes[node].successors.items[0];

	AUTO_FREE bool *reached = node == NO_NODE ? NULL : flow_graph__reachable(graph, node, NULL);

	return reached && reached[node] &&
	       (!scope__function(region->scope).is_inlined ||
		region__loops(region, node).outer == SURELY_NOT);
}

/*
 * Returns whether calls of the function to itself have become jumps. @entries then has those too.
 */
static bool follow_recursion(struct region *region, const struct site *copy, site_vec *entries)
{
	struct scope_function function = scope__function(region->scope);
	AUTO_VEC u32_vec lines = {};

	if (!region->may_have_copies)
		return false;

	bool has_source = source_text__self_calls(&region->finder->sources, &function, &lines);

	/*
	 * gcc may make a loop of one call and inline another, and its markers do not survive both.
	 */
	if (attribution__has_markers(region->scope) && entries->len && lines.len > 1 &&
	    inlines_itself(region, copy)) {
		entries->items->reject_reason = became_loop;
		return true;
	}
	if (attribution__has_markers(region->scope)) {
		bool may_recurse =
			lines.len || (!has_source && !attribution__has_labels(region->scope) &&
				      region->finder->target->kind == BINARY_USER);

		if (!entries->len || !may_recurse || !has_loop(region->graph))
			return false;
		if (use_repeated_start(region, entries))
			return true;
		if (!lines.len || !starts_in_loop(region, entries) ||
		    !has_lost_calls(region, &lines))
			return false;
		entries->items->reject_reason = became_loop;
		return true;
	}
	if (!has_lost_calls(region, &lines))
		return false;

	/*
	 * If its first side effect does not repeat, the compiler has only removed the calls as dead
	 * code.
	 */
	AUTO_VEC site_vec starts = {};
	struct site model = *copy;

	model.symbol = NULL;
	if (!starts__find(region, &model, true, &starts) && !region->is_pure)
		return false;
	entries->len = 0;
	vec__for_each(start, &starts)
		vec__push(entries, *start)->reject_reason = start->reject_reason    ?:
								    region->is_pure ? became_loop :
										      NULL;
	return true;
}

/*
 * Whether the code at @node makes one call and then goes back to the start of the function. A panic
 * may come just before that code, and so seem to lead into it.
 */
static bool restarts(const struct flow_graph *graph, u32 node)
{
	u32 calls = 0;

	for (; node + 1 < graph->code.all.len &&
	       flow_graph__instruction(graph, node)->flow <= FLOW_CALL;
	     node++)
		calls += flow_graph__instruction(graph, node)->flow == FLOW_CALL;
	return calls == 1 && flow_graph__instruction(graph, node)->flow == FLOW_JUMP &&
	       vec__contains(&graph->nodes[node].successors, graph->entry);
}

/* Go starts a function again after growing its stack, so the probe goes after that check. */
static bool skip_stack_check(const struct flow_graph *graph, struct site *site)
{
	u32 last = NO_NODE;

	for (u32 node = graph->entry;
	     node + 1 < min(graph->code.all.len, graph->entry + LONGEST_STACK_CHECK + 1); node++) {
		const struct instruction *in = flow_graph__instruction(graph, node);
		u32 target =
			in->flow == FLOW_BRANCH ? flow_graph__node_at(graph, in->target) : NO_NODE;

		last = target != NO_NODE && restarts(graph, target) ? node : last;
	}
	if (last == NO_NODE)
		return false;
	site->address = flow_graph__instruction(graph, last + 1)->address;
	site->scope = site->scope ? scope__at(site->scope, site->address, false) : NULL;
	return !flow_graph__is_join(graph, last + 1);
}

/* The first instruction heads a loop, so the calls are probed in its place if all can be found. */
static void place_at_callers(struct site_finder *finder, const struct flow_graph *graph,
			     const struct site *copy, site_vec *entries)
{
	AUTO_VEC caller_vec callers = {};
	bool are_all = callers__find(&finder->graphs.code, copy->address, &callers);
	u64 stack = 1ULL << finder->target->arch->stack_pointer;

	entries->len = 0;
	vec__for_each(caller, &callers) {
		if (caller->flow != FLOW_CALL &&
		    flow_graph__node_at(graph, caller->address) != NO_NODE)
			continue;

		struct site *site = vec__push(entries, *copy);

		are_all &= caller->flow != FLOW_BRANCH;
		site->address = caller->address;
		site->host = caller->function;
		site->is_in_caller = caller->flow == FLOW_CALL;
		site->changed_registers = site->is_in_caller ? stack : 0;
	}
	if (are_all && entries->len)
		return;
	entries->len = 0;
	vec__push(entries, *copy)->reject_reason =
		"its first instruction is the head of a loop, and not all of its callers can be probed in its place";
}

/* In OCaml, a self tail call jumps to the first instruction after the frame is set up. */
static bool may_be_tail_recursive(const struct flow_graph *graph, const struct site *copy)
{
	u32 node = graph->entry +
		   (strstr(flow_graph__instruction(graph, graph->entry)->operands, "sp") != NULL);

	return starts_with(copy->function, "caml") && isupper((u8)copy->function[strlen("caml")]) &&
	       node < graph->code.all.len && flow_graph__is_join(graph, node);
}

static void place_out_of_line(struct site_finder *finder, struct site copy, site_vec *sites)
{
	bool is_called =
		finder->target->kind != BINARY_KERNEL && !symtab__is_part_name(copy.function);
	const struct flow_graph *graph = is_called ? site_finder__graph(finder, &copy) : NULL;
	const struct scope *scope = graph ? site__scope(finder->target, &copy) : NULL;
	AUTO_REGION struct region region = {};
	AUTO_VEC site_vec entries = {};

	vec__push(&entries, copy);

	bool recurses = scope && region__open(&region, finder, scope, 0) &&
			follow_recursion(&region, &copy, &entries);

	if (graph && may_be_tail_recursive(graph, &copy))
		entries.items->reject_reason = copy.reject_reason =
			"it jumps back to its start, which in OCaml is either a loop or a call to itself";
	if (finder->spec->is_return) {
		vec__push(sites, copy)->reject_reason = copy.reject_reason ?:
								recurses   ? became_loop :
									     NULL;
		return;
	}
	/* The turns of such a loop have no returns, so only the real calls are timed. */
	if (recurses && finder->options->timing.is_on) {
		entries.len = recurses = 0;
		vec__push(&entries, copy);
	}
	if (graph && !recurses && flow_graph__is_join(graph, graph->entry) &&
	    !skip_stack_check(graph, entries.items))
		place_at_callers(finder, graph, &copy, &entries);
	vec__for_each(entry, &entries)
		vec__push(sites, *entry);
}

/* The inlined copies of one function in one out-of-line function, with their entries. */
struct inlined_copy {
	struct site site;
	struct region region;
	site_vec entries;
};

typedef VEC(struct inlined_copy) inlined_copy_vec;

static void inlined_copies__free(inlined_copy_vec *copies)
{
	vec__for_each(copy, copies) {
		region__free(&copy->region);
		vec__free(&copy->entries);
	}
	vec__free(copies);
}

static bool marks_entry(const struct statement *marker, const struct scope_function *function,
			u32 column)
{
	return marker->line == function->line && (!column || marker->column == column) &&
	       function->file && streq(path__base(marker->file), path__base(function->file));
}

/*
 * DWARF gives a copy one entry address. A marker elsewhere belongs to the copy whose side effect
 * comes first.
 */
static struct inlined_copy *owner_of(inlined_copy_vec *copies, const struct statement *marker)
{
	const struct flow_graph *graph = copies->items->region.graph;
	AUTO_FREE bool *seen = xcalloc(graph->code.all.len, sizeof(*seen));
	AUTO_VEC u32_vec queue = {};

	vec__for_each(copy, copies)
		if (copy->site.address == marker->address && !copy->entries.len)
			return copy;
	vec__push(&queue, flow_graph__node_at(graph, marker->address));
	for (size_t i = 0; i < queue.len; i++) {
		u32 node = queue.items[i];

		/* Of nested copies, the inner one comes later. */
		for (struct inlined_copy *copy = copies->items + copies->len;
		     copy-- > copies->items;)
			if (copy->region.roles[node] == ROLE_OWN_SIDE_EFFECT)
				return copy;
		vec__for_each(next, &graph->nodes[node].successors) {
			if (!seen[*next])
				vec__push(&queue, *next);
			seen[*next] = true;
		}
	}
	return copies->items;
}

static bool is_among(const inlined_copy_vec *copies, const struct instance *instance)
{
	vec__for_each(copy, copies)
		if (copy->site.instance == instance)
			return true;
	return false;
}

/*
 * The same marker starts each instance of a template, each variant of a destructor, and a part that
 * gcc split off and then inlined back. @same_line has the functions that are defined on that line.
 */
static size_t count_other_entries(const struct site_finder *finder, const inlined_copy_vec *copies,
				  const function_vec *same_line, u64 address)
{
	const struct name_index *index = &finder->target->debug.index;
	size_t count = 0;

	vec__for_each(function, same_line)
		function__for_each_instance(instance, index, *function)
			count += instance->entry == address && instance->is_inlined &&
				 (instance->is_piece || !is_among(copies, instance));
	return count;
}

/* A marker at no copy's entry address is attributed by the code around it. */
static bool is_of_other_function(const inlined_copy_vec *copies, const function_vec *same_line,
				 const struct statement *marker)
{
	const struct scope *owner =
		same_line->len > 1 ? attribution__owner(copies->items->region.scope, marker) : NULL;

	vec__for_each(copy, copies)
		if (!owner || copy->site.address == marker->address ||
		    copy->site.instance->die == scope__function(owner).die)
			return false;
	return scope__function(owner).line == marker->line;
}

static void assign_markers(struct site_finder *finder, inlined_copy_vec *copies)
{
	const struct region *any = &copies->items->region;
	struct scope_function function = scope__function(any->scope);
	AUTO_VEC statement_vec markers = {};
	AUTO_HASHMAP struct hashmap seen = {};
	u32 column = scope__function_column(any->scope);

	AUTO_VEC function_vec same_line = {};
	const struct indexed_function *source = copies->items->site.source;

	name_index__for_each(other, &finder->target->debug.index)
		if (other->line == source->line && other->file == source->file)
			vec__push(&same_line, other);
	attribution__markers(any->scope, &any->graph->code, &markers);
	vec__for_each(marker, &markers) {
		if (!marks_entry(marker, &function, column))
			continue;

		u64 number = hashmap__get(&seen, marker->address);

		hashmap__set(&seen, marker->address, number + 1);
		if (number < count_other_entries(finder, copies, &same_line, marker->address) ||
		    is_of_other_function(copies, &same_line, marker))
			continue;

		struct inlined_copy *owner = owner_of(copies, marker);

		/* The host, if it is another variant, has the same marker at its own entry. */
		if (marker->address == any->graph->parts.items->start && owner->entries.len)
			continue;

		struct site *site = vec__push(&owner->entries, owner->site);

		site->address = marker->address;
		site->scope = scope__at(owner->region.scope, marker->address, true);
	}
}

static void place_inlined_copy(struct site_finder *finder, struct inlined_copy *copy,
			       site_vec *sites)
{
	struct region *region = &copy->region;
	site_vec *entries = &copy->entries;
	AUTO_VEC u32_vec starts = {};
	bool is_marked = entries->len, recurses = follow_recursion(region, &copy->site, entries);

	if (!is_marked && !recurses)
		starts__find(region, &copy->site, false, entries);
	vec__for_each(entry, entries) {
		if (is_marked && !recurses)
			markers__place_entry(region, entry);
		if (flow_graph__node_at(region->graph, entry->address) != NO_NODE)
			vec__push(&starts, flow_graph__node_at(region->graph, entry->address));
	}
	enum agreement agreement =
		is_marked ? marker_check__compare(region, &starts) : MARKERS_AGREE;

	if (agreement == MARKERS_ARE_MISSING && !recurses) {
		entries->len = 0;
		starts__find(region, &copy->site, false, entries);
	} else if (is_marked) {
		entries->items->reject_reason = entries->items->reject_reason ?:
							agreement ?
							CONFLICTING_MARKERS :
							region__check_transforms(region, &starts);
	}
	if (recurses && finder->spec->is_return && entries->len)
		entries->items->reject_reason = became_loop;
	if (finder->spec->is_return)
		inlined_exits__find(region, entries, sites);
	else
		vec__for_each(entry, entries)
			vec__push(sites, *entry);
}

static void place_in_host(struct site_finder *finder, const struct site *copies, size_t count,
			  site_vec *sites)
{
	GUARD(inlined_copies__free) inlined_copy_vec inlined = {};

	for (const struct site *copy = copies; copy < copies + count; copy++) {
		struct region region = {};

		if (!copy->instance || !copy->instance->is_inlined || copy->host != copies->host)
			continue;
		if (copy->scope && !copy->is_unplaced &&
		    region__open(&region, finder, copy->scope, 0))
			vec__push(&inlined, { *copy, .region = region });
		else
			vec__push(sites, *copy);
	}
	if (inlined.len && attribution__has_markers(inlined.items->region.scope))
		assign_markers(finder, &inlined);
	vec__for_each(copy, &inlined)
		place_inlined_copy(finder, copy, sites);
}

void function_sites__find(struct site_finder *finder, const struct site *copies, size_t count,
			  site_vec *sites)
{
	AUTO_HASHMAP struct hashmap hosts = {};

	for (size_t i = 0; i < count; i++) {
		if (!copies[i].instance || !copies[i].instance->is_inlined) {
			place_out_of_line(finder, copies[i], sites);
		} else if (!hashmap__get(&hosts, copies[i].host)) {
			hashmap__set(&hosts, copies[i].host, true);
			place_in_host(finder, copies + i, count - i, sites);
		}
	}
}
