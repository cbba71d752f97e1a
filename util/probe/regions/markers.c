// SPDX-License-Identifier: GPL-2.0-or-later
#include "probe/regions/markers.h"

static const char shares_address[] =
	"it has no instruction of its own there, and other code leads to the same address";

static void move_before_label(const struct region *region, u32 node, struct site *site)
{
	const struct flow_graph *graph = region->graph;

	if (node == graph->entry ||
	    !site_finder__may_cross(region->finder, flow_graph__instruction(graph, node - 1)))
		site->reject_reason =
			"it starts with a loop, and no instruction runs just once before that";
	else
		site__move_across(site, flow_graph__instruction(graph, node - 1),
				  flow_graph__instruction(graph, node - 1)->address);
}

static bool is_entered_from_above(const struct flow_graph *graph, u32 node)
{
	return node == graph->entry ||
	       (node && vec__contains(&graph->nodes[node].predecessors, node - 1) &&
		flow_graph__instruction(graph, node - 1)->flow != FLOW_JUMP);
}

static bool *reachable_within(const struct region *region, u32 from)
{
	AUTO_FREE bool *is_foreign = xcalloc(region->graph->code.all.len, sizeof(*is_foreign));

	flow_graph__for_each(node, region->graph)
		is_foreign[node] = region->roles[node] == ROLE_FOREIGN_SIDE_EFFECT;
	return flow_graph__reachable(region->graph, from, is_foreign);
}

static bool heads_own_loop(const struct region *region, u32 node)
{
	AUTO_FREE bool *reached = reachable_within(region, node);

	return reached[node] && region->roles[node] != ROLE_FOREIGN_SIDE_EFFECT;
}

/* If the region's code can be reached only through @node, all that gets there enters the region. */
static bool leads_to_own_code(const struct region *region, u32 node)
{
	const struct flow_graph *graph = region->graph;
	AUTO_FREE bool *stops = xcalloc(graph->code.all.len, sizeof(*stops));

	stops[node] = true;

	AUTO_FREE bool *without = flow_graph__reachable(graph, graph->entry, stops);
	AUTO_FREE bool *after = reachable_within(region, node);

	flow_graph__for_each(other, graph)
		if (region__owns(region, other) && after[other] &&
		    (!without[other] || node == graph->entry))
			return true;
	return false;
}

/*
 * A copy that has no code is past the label if the instruction there is from a line that calls it.
 * The first part of a for statement is not, and shows by a marker further right on that line.
 */
static bool is_in_calling_statement(const struct region *region, u32 node)
{
	u64 address = flow_graph__instruction(region->graph, node)->address;
	AUTO_VEC source_position_vec positions = {};
	AUTO_VEC statement_vec markers = {};
	size_t own = attribution__positions(region->scope, address, &positions);

	attribution__markers(region->scope, &region->graph->code, &markers);
	for (const struct source_position *call = positions.items; call < positions.items + own;
	     call++) {
		bool has_later_part = false;

		vec__for_each(marker, &markers)
			has_later_part |= marker->address == address &&
					  marker->line == call->line &&
					  marker->column > call->column;
		if (call->line == region->attributions[node].line && !has_later_part)
			return true;
	}
	return false;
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
		if (!leads_to_own_code(region, node) && !is_in_calling_statement(region, node))
			site->reject_reason = shares_address;
		return;
	}
	if (!heads_own_loop(region, node))
		return;

	struct region_loops loops = region__loops(region, own);

	if (loops.inner == SURELY_NOT)
		return;
	struct scope_function function = scope__function(region->scope);
	AUTO_VEC u32_vec self_calls = {};

	source_text__self_calls(&region->finder->sources, &function, &self_calls);
	if (self_calls.len && loops.inner != SURELY)
		site->reject_reason = "the compiler has turned its recursion into a loop";
	else if (loops.outer == SURELY_NOT || loops.inner == SURELY ||
		 region->finder->target->kind != BINARY_USER)
		move_before_label(region, node, site);
	else
		site->reject_reason =
			"it starts a loop, and without the source kperf cannot tell whether that is its own";
}

static bool is_statement_of(const struct region *region, const struct statement *marker)
{
	const struct scope *owner = attribution__owner(region->scope, marker);

	return owner && scope__function(owner).die == scope__function(region->scope).die;
}

/* The columns show which of the statements at one address are inside a loop, or under an if. */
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
	if (has_deeper && flow_graph__heads_loop(graph, node))
		move_before_label(region, node, site);
	else if (has_shallower && region__next_own(region, node) == NO_NODE)
		site->reject_reason = shares_address;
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

static bool is_same_token(const struct statement *a, const struct statement *b)
{
	return a->line == b->line && a->column == b->column && streq(a->file, b->file);
}

/* A macro is several statements at one token, of which only the first starts anything. */
static void find_copies(const struct region *region, const statement_vec *markers,
			const struct statement *first, u64_vec *addresses)
{
	const struct statement *before = NULL;

	vec__for_each(marker, markers) {
		if (is_same_token(marker, first) && !(before && is_same_token(before, first)) &&
		    !vec__contains(addresses, marker->address) && is_statement_of(region, marker))
			vec__push(addresses, marker->address);
		before = marker;
	}
}

void markers__find_repeated_start(const struct region *region, const site_vec *entries,
				  u64_vec *addresses)
{
	const struct flow_graph *graph = region->graph;
	struct scope_function function = scope__function(region->scope);
	AUTO_FREE bool *is_entry = xcalloc(graph->code.all.len, sizeof(*is_entry));
	AUTO_VEC statement_vec markers = {};

	attribution__markers(region->scope, &graph->code, &markers);

	const struct statement *first = first_statement(region, &markers, entries->items->address);

	if (first)
		find_copies(region, &markers, first, addresses);
	vec__for_each(marker, &markers)
		is_entry[flow_graph__node_at(graph, marker->address)] |=
			marker->line == function.line &&
			marker->column == scope__function_column(region->scope);
	vec__for_each(later, &markers) {
		if (!addresses->len || is_same_token(later, first) || later->line < first->line ||
		    (later->line == first->line && later->column < first->column) ||
		    !is_statement_of(region, later))
			continue;

		u32 from = flow_graph__node_at(graph, later->address);
		AUTO_FREE bool *reached = flow_graph__reachable(graph, from, is_entry);

		vec__for_each(address, addresses) {
			u32 to = flow_graph__node_at(graph, *address);

			if (reached[to] && !is_entry[to])
				return;
		}
	}
	addresses->len = 0;
}

/* Whether a marker other than the one at @except comes shortly before @side_effect. */
static bool is_marked(const struct region *region, const u32_vec *markers, u32 side_effect,
		      u32 except)
{
	AUTO_FREE bool *stops = xcalloc(region->graph->code.all.len, sizeof(*stops));

	flow_graph__for_each(node, region->graph)
		stops[node] = region->roles[node] == ROLE_FOREIGN_SIDE_EFFECT &&
			      flow_graph__instruction(region->graph, node)->flow;
	vec__for_each(marker, markers) {
		AUTO_FREE bool *reached =
			*marker == NO_NODE || *marker == except ?
				NULL :
				flow_graph__reachable(region->graph, *marker, stops);

		if (reached && (*marker == side_effect || reached[side_effect]))
			return true;
	}
	return false;
}

bool markers__is_trailing(const struct region *region, const u32_vec *others, u32 node)
{
	AUTO_FREE bool *stops = xcalloc(region->graph->code.all.len, sizeof(*stops));
	bool follows_side_effect = false;

	if (region->is_pure || region->roles[node] == ROLE_OWN_SIDE_EFFECT)
		return false;
	flow_graph__for_each(other, region->graph)
		stops[other] = region->roles[other] == ROLE_FOREIGN_SIDE_EFFECT ||
			       vec__contains(others, other);

	AUTO_FREE bool *ahead = flow_graph__reachable(region->graph, node, stops);

	flow_graph__for_each(other, region->graph) {
		if (region->roles[other] != ROLE_OWN_SIDE_EFFECT)
			continue;
		if (ahead[other] && !stops[other] &&
		    region->roles[node] != ROLE_FOREIGN_SIDE_EFFECT)
			return false;

		AUTO_FREE bool *behind = reachable_within(region, other);

		follows_side_effect |= behind[node] && is_marked(region, others, other, node);
	}
	return follows_side_effect;
}

static bool starts_with_word(const struct region *region, const struct statement *marker,
			     const char *word)
{
	AUTO_FREE char *found = source_text__called_name(&region->finder->sources, marker->file,
							 scope__function(region->scope).comp_dir,
							 marker->line, marker->column);

	return found && streq(found, word);
}

/* gcc drops the marker of a return statement on some of the paths when it copies the epilogue. */
static bool has_unmarked_return(const struct region *region)
{
	const struct flow_graph *graph = region->graph;
	AUTO_FREE bool *is_marked = xcalloc(graph->code.all.len, sizeof(*is_marked));
	AUTO_VEC statement_vec markers = {};

	attribution__markers(region->scope, &graph->code, &markers);
	vec__for_each(marker, &markers)
		is_marked[flow_graph__node_at(graph, marker->address)] |=
			starts_with_word(region, marker, "return") &&
			is_statement_of(region, marker);

	AUTO_FREE bool *reached = flow_graph__reachable(graph, graph->entry, is_marked);

	flow_graph__for_each(node, graph)
		if (reached[node] && !is_marked[node] && graph->nodes[node].exit == EXIT_RETURN)
			return !is_marked[graph->entry];
	return false;
}

static bool is_jump_statement(const struct region *region, const struct statement *marker)
{
	return starts_with_word(region, marker, "break") ||
	       starts_with_word(region, marker, "continue") ||
	       starts_with_word(region, marker, "goto");
}

/*
 * The last marker of the region's function before a jump, if no instruction of its line follows it.
 */
static const struct statement *find_dangling(const struct region *region,
					     const statement_vec *markers, u32 jump)
{
	AUTO_VEC u32_vec lines = {};
	const struct statement *last = NULL;

	for (u32 node = jump; node != NO_NODE && !last;
	     node = flow_graph__previous_in_block(region->graph, node)) {
		if (node != jump)
			vec__push(&lines, region->attributions[node].line);
		vec__for_each(marker, markers)
			if (marker->address ==
				    flow_graph__instruction(region->graph, node)->address &&
			    is_statement_of(region, marker))
				last = marker;
	}
	return last && !vec__contains(&lines, last->line) ? last : NULL;
}

/* With cross-jumping, gcc replaces a statement by a jump to an equal one, and keeps its marker. */
static bool serves_other_line(const struct region *region, const statement_vec *markers,
			      const struct statement *own, u32 node)
{
	vec__for_each(before, &region->graph->nodes[node].predecessors) {
		const struct statement *other =
			flow_graph__instruction(region->graph, *before)->flow == FLOW_JUMP ?
				find_dangling(region, markers, *before) :
				NULL;
		AUTO_FREE char *word =
			other ? source_text__called_name(&region->finder->sources, other->file,
							 scope__function(region->scope).comp_dir,
							 other->line, other->column) :
				NULL;

		if (other && other->line != own->line && !is_jump_statement(region, other) &&
		    (word ? !streq(word, "for") && !streq(word, "while") :
			    other->column == own->column) &&
		    !region__has_line(region, other->line))
			return true;
	}
	return false;
}

/* A statement without code is trusted only just before one that has some, away from any label. */
static bool precedes_statement(const struct region *region, const statement_vec *markers, u32 start)
{
	for (u32 node = start; node != NO_NODE;
	     node = flow_graph__next_in_block(region->graph, node))
		vec__for_each(marker, markers)
			if (marker->address ==
				    flow_graph__instruction(region->graph, node)->address &&
			    marker->line > region->line && is_statement_of(region, marker))
				return true;
	return false;
}

const char *markers__check_line(const struct region *region, const struct statement *marker,
				const u32_vec *starts)
{
	bool returns = starts_with_word(region, marker, "return");
	bool jumps = returns || is_jump_statement(region, marker);
	AUTO_VEC statement_vec markers = {};
	bool is_out_of_line = !scope__function(region->scope).is_inlined;

	attribution__markers(region->scope, &region->graph->code, &markers);
	vec__for_each(start, starts) {
		u32 own = region__next_own(region, *start);

		if (flow_graph__is_join(region->graph, *start) &&
		    serves_other_line(region, &markers, marker, *start))
			return "the compiler has merged its code with that of another line";
		if (!jumps && !region__has_line(region, region->line) &&
		    region->line != scope__function(region->scope).line &&
		    !precedes_statement(region, &markers, *start))
			return "it has no instruction of its own, and the compiler may not have marked each way through it";

		if (jumps && flow_graph__is_join(region->graph, *start) &&
		    (own == NO_NODE || (returns && region->is_pure)) &&
		    !(returns && is_out_of_line))
			return shares_address;
		if (own != NO_NODE && region__loops(region, own).inner == SURELY &&
		    heads_own_loop(region, *start))
			return "a loop starts on it, and the compiler marks only the turns of that";
	}
	if (returns && region->is_pure && is_out_of_line &&
	    scope__result_type(region->scope).kind != TYPE_VOID && has_unmarked_return(region))
		return "the function has a way out that the compiler has not marked with its return statement";
	return NULL;
}
