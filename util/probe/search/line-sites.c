// SPDX-License-Identifier: GPL-2.0-or-later
#include "probe/search/line-sites.h"

#include "probe/regions/marker-check.h"
#include "probe/regions/markers.h"
#include "probe/regions/starts.h"
#include "probe/search/entries.h"
#include "probe/search/function-sites.h"
#include "probe/sites/shared-code.h"
#include "probe/sites/site-check.h"

/* The search for one line in one unit. */
struct line_search {
	struct site_finder *finder;
	const struct line_range *range;
	u32 unit, line;
	const statement_vec *statements; /* of the unit, in the range's file */
	struct hashmap *done; /* the functions and lines whose copies have been searched */
	site_vec *sites;
};

/* One of the places where a line has code. */
struct candidate {
	const struct statement *statement;
	const struct scope *scope; /* NULL if no function claims it */
	const struct scope *host;  /* of the out-of-line function, or else ->scope */
	u64 owner;
	bool dropped;
	struct candidate *continues; /* if dropped: the one whose run it is part of */
};

typedef VEC(struct candidate) candidate_vec;

/* A walk from one candidate along every path, until another line of the function begins. */
struct walk {
	const statement_vec *statements;
	candidate_vec *candidates;
	struct candidate *first_candidate;
	u32 first_line;
};

/*
 * Drops the candidates at @address that only continue the walk's line, and returns false if another
 * line begins there. After a jump, the markers of another line may be from before the label, so all
 * the candidates at the address are dropped.
 */
static bool visit_address(const struct walk *walk, const struct statement *from, u64 address,
			  bool has_jumped)
{
	bool goes_on = true;

	for (; from <= vec__last(walk->statements) && from->address == address; from++) {
		if (from->line != walk->first_candidate->statement->line &&
		    from->line >= walk->first_line)
			goes_on = false;
		if (!goes_on && !has_jumped)
			break;
		vec__for_each(candidate, walk->candidates)
			if (candidate->statement == from && candidate != walk->first_candidate &&
			    (candidate->owner == walk->first_candidate->owner ||
			     from->line != walk->first_line)) {
				candidate->continues = candidate->dropped ? candidate->continues :
									    walk->first_candidate;
				candidate->dropped = true;
			}
	}
	return goes_on;
}

static const struct statement *first_at(const statement_vec *statements, u64 address)
{
	return statements->items +
	       partition_point(i, statements->len, statements->items[i].address < address);
}

static void drop_continuations(const struct walk *walk, const struct flow_graph *graph)
{
	const struct statement *start = walk->first_candidate->statement;
	AUTO_FREE bool *visited = xcalloc(graph->code.all.len, sizeof(*visited));
	AUTO_FREE bool *is_jumped_to = xcalloc(graph->code.all.len, sizeof(*is_jumped_to));
	AUTO_VEC u32_vec pending = {};

	vec__push(&pending, flow_graph__node_at(graph, start->address));
	while (pending.len) {
		u32 node = pending.items[--pending.len];

		if (node == NO_NODE || visited[node])
			continue;
		visited[node] = true;

		u64 address = flow_graph__instruction(graph, node)->address;

		if (visit_address(walk,
				  address == start->address ? start :
							      first_at(walk->statements, address),
				  address, is_jumped_to[node]))
			vec__for_each(next, &graph->nodes[node].successors) {
				is_jumped_to[*next] =
					flow_graph__instruction(graph, node)->flow == FLOW_JUMP &&
					flow_graph__is_join(graph, *next) &&
					!flow_graph__heads_loop(graph, *next);
				vec__push(&pending, *next);
			}
	}
}

/*
 * The compiler may have copied the statement, and then each copy is a site. But a macro is several
 * statements at one line and column, and only the first of those is.
 */
static void keep_copies(struct site_finder *finder, const statement_vec *statements,
			candidate_vec *candidates)
{
	vec__for_each(candidate, candidates)
		vec__for_each(other, candidates)
			candidate->dropped |=
				other->owner == candidate->owner &&
				other->statement->column < candidate->statement->column;
	vec__for_each(candidate, candidates) {
		const struct flow_graph *graph =
			candidates->len > 1 && !candidate->dropped &&
					attribution__has_markers(candidate->host) ?
				flow_graphs__get(&finder->graphs,
						 scope__address(scope__host(candidate->host))) :
				NULL;

		if (graph)
			drop_continuations(
				&(struct walk){ statements, candidates, candidate,
						candidate->scope ?
							scope__function(candidate->scope).line :
							0 },
				graph);
	}
}

/* Without an owner, the line is taken to be in the function that is defined last before it. */
static const struct indexed_function *nearest_function(const struct line_search *search)
{
	const struct name_index *index = &search->finder->target->debug.index;
	const struct indexed_function *nearest = NULL;
	u32 file = name_index__hash_file(search->range->file);

	name_index__for_each(function, index)
		if (function->file == file && function->count && function->line <= search->line &&
		    (!nearest || function->line > nearest->line))
			nearest = function;
	return nearest;
}

static struct site make_site(const struct line_search *search,
			     const struct indexed_function *source, const struct scope *scope,
			     u64 address)
{
	struct site_finder *finder = search->finder;
	const char *name = scope  ? scope__function(scope).name :
			   source ? finder->target->debug.index.names + source->name :
				    "line";
	struct site site = { address, search->range->function ?: name, .source = source,
			     .scope = scope, .is_statement = true };

	site.point_id = site_finder__point_id(finder, &site, 0, search->line);
	site_check__find_host(finder, &site);
	return site;
}

static bool is_wanted(const struct line_search *search, const struct scope *scope)
{
	return search->finder->options->inlines || (scope && !scope__function(scope).is_inlined);
}

static void list_kept(const struct flow_graph *graph, const candidate_vec *candidates,
		      u32_vec *nodes)
{
	nodes->len = 0;
	vec__for_each(copy, candidates)
		if (!copy->dropped &&
		    flow_graph__node_at(graph, copy->statement->address) != NO_NODE)
			vec__push(nodes, flow_graph__node_at(graph, copy->statement->address));
}

static bool is_reached_unmarked(const struct flow_graph *graph, const u32_vec *marked, u32 node)
{
	AUTO_FREE bool *is_marked = xcalloc(graph->code.all.len, sizeof(*is_marked));

	vec__for_each(other, marked)
		is_marked[*other] = true;

	AUTO_FREE bool *reached = flow_graph__reachable(graph, graph->entry, is_marked);

	return reached[node] && !is_marked[node] && !is_marked[graph->entry];
}

/*
 * Where gcc has merged two copies of the line, one marker jumps to the other. The later one is then
 * kept for both. This fills @marked with the markers that remain, and returns a reason to reject
 * the line, or NULL.
 */
static const char *restore_joins(const struct region *region, candidate_vec *candidates, u64 owner,
				 u32_vec *marked)
{
	const struct flow_graph *graph = region->graph;

	list_kept(graph, candidates, marked);
	vec__for_each(copy, candidates) {
		u32 node = flow_graph__node_at(graph, copy->statement->address);

		if (!copy->continues || copy->owner != owner || node == NO_NODE ||
		    !flow_graph__is_join(graph, node) ||
		    region__next_own(region, node) == NO_NODE ||
		    !is_reached_unmarked(graph, marked, node) ||
		    markers__is_trailing(region, marked, node))
			continue;
		if (!region__has_no_side_effect_between(
			    region, flow_graph__node_at(graph, copy->continues->statement->address),
			    node))
			return "the compiler has merged parts of two of its copies";
		copy->continues->dropped = true;
		copy->dropped = false;
		list_kept(graph, candidates, marked);
	}
	return NULL;
}

static bool is_at_join(struct site_finder *finder, const struct candidate *copy)
{
	const struct flow_graph *graph =
		flow_graphs__get(&finder->graphs, scope__address(scope__host(copy->host)));
	u32 node = graph ? flow_graph__node_at(graph, copy->statement->address) : NO_NODE;

	return node != NO_NODE && flow_graph__is_join(graph, node);
}

/* In ->done, of a copy whose sites were found without markers. */
static u64 unmarked_key(const struct line_search *search, const struct scope *scope)
{
	struct scope_function copy = scope__function(scope);
	const u64 parts[] = { copy.die, copy.entry, search->line };

	return hash__bytes(parts, sizeof(parts));
}

static void add_marked(const struct line_search *search, candidate_vec *candidates,
		       const struct candidate *first)
{
	const struct indexed_function *source =
		line_range__owner(search->range, search->unit, first->scope) ?:
			nearest_function(search);
	AUTO_REGION struct region region = {};
	AUTO_VEC u32_vec starts = {};
	size_t before = search->sites->len;

	/* Its marker lies outside its code, and would count the same runs again. */
	if (first->scope && hashmap__get(search->done, unmarked_key(search, first->scope)))
		return;

	bool has_code =
		first->scope && region__open(&region, search->finder, first->scope, search->line);

	AUTO_VEC u32_vec marked = {};
	const char *reason =
		has_code ? restore_joins(&region, candidates, first->owner, &marked) : NULL;

	vec__for_each(copy, candidates) {
		u32 node = has_code ? flow_graph__node_at(region.graph, copy->statement->address) :
				      NO_NODE;

		if (copy->owner != first->owner || copy->dropped ||
		    (node != NO_NODE && marked.len > 1 &&
		     markers__is_trailing(&region, &marked, node)))
			continue;

		struct site *site = vec__push(search->sites, make_site(search, source, copy->scope,
								       copy->statement->address));

		if (!has_code && !copy->scope && is_at_join(search->finder, copy))
			site->reject_reason =
				"it has no instruction of its own there, and other code leads to the same address";
		if (node == NO_NODE)
			continue;
		markers__place_line(&region, search->statements, copy->statement, site);
		vec__push(&starts, flow_graph__node_at(region.graph, site->address));
	}
	if (!starts.len)
		return;

	enum agreement agreement = marker_check__compare(&region, &starts);

	if (agreement == MARKERS_ARE_MISSING) {
		struct site model =
			make_site(search, source, first->scope, first->statement->address);

		search->sites->len = before;
		starts__find(&region, &model, false, search->sites);
		return;
	}
	vec__last(search->sites)->reject_reason =
		vec__last(search->sites)->reject_reason			?:
			reason						?:
			agreement					? CONFLICTING_MARKERS :
		markers__check_line(&region, first->statement, &starts) ?:
				    region__check_transforms(&region, &starts);
}

/* Go runs a function's first line again after growing the stack, so that line is its entry. */
static void add_unmarked(const struct line_search *search, const struct indexed_function *source,
			 const struct scope *scope)
{
	struct scope_function function = scope__function(scope);
	struct site model = make_site(search, source, scope, scope__address(scope));
	AUTO_REGION struct region region = {};

	if (scope__go_package(scope) && !function.is_inlined && function.line == search->line) {
		model.address = function.entry;
		function_sites__find(search->finder, &model, 1, search->sites);
	} else if (!model.is_unplaced &&
		   region__open(&region, search->finder, scope, search->line)) {
		size_t before = search->sites->len;

		starts__find(&region, &model, false, search->sites);
		model.reject_reason =
			"the compiler has merged code near it with other code, and does not say of which line that is";
		model.is_unplaced = true;
		if (search->sites->len == before && region__may_have_lost_line(&region))
			vec__push(search->sites, model);
	}
}

/* Whether the line has side effects in this copy that no marker of it comes before. */
static bool has_lost_markers(const struct line_search *search, const struct scope *scope)
{
	AUTO_VEC statement_vec markers = {};
	AUTO_REGION struct region region = {};

	if (search->finder->target->kind == BINARY_KERNEL ||
	    !region__open(&region, search->finder, scope, search->line) || region.is_pure)
		return false;

	const struct flow_graph *graph = region.graph;
	AUTO_FREE bool *is_marked = xcalloc(graph->code.all.len, sizeof(*is_marked));

	attribution__markers(scope, &graph->code, &markers);
	vec__for_each(marker, &markers)
		is_marked[flow_graph__node_at(graph, marker->address)] |=
			marker->line == search->line;
	vec__for_each(marker, &markers) {
		const struct scope *owner =
			marker->line == search->line ? attribution__owner(scope, marker) : NULL;

		if (owner && scope__function(owner).die == scope__function(scope).die)
			return false;
	}

	u32 entry = flow_graph__node_at(graph, scope__address(scope));

	if (entry == NO_NODE || is_marked[entry])
		return false;

	AUTO_FREE bool *reached = flow_graph__reachable(graph, entry, is_marked);

	flow_graph__for_each(node, graph)
		if (region.roles[node] == ROLE_OWN_SIDE_EFFECT &&
		    (reached[node] || node == entry) && !is_marked[node])
			return true;
	return false;
}

/* A copy in which the line is only an inlined call has no row for it, so all copies are tried. */
static void add_all_copies(const struct line_search *search, const struct indexed_function *source)
{
	struct debug *debug = &search->finder->target->debug;

	function__for_each_instance(instance, &debug->index, source) {
		const struct scope *scope =
			search->sites->len / 2 <= search->finder->options->max_probes ?
				scope__of_instance(debug->info, instance) :
				NULL;

		if (!scope || !is_wanted(search, scope))
			continue;

		/* The rows of folded code are those of only one of its functions. */
		struct site entry = make_site(search, source, scope, scope__address(scope));

		entry.is_unplaced = true;
		if (entry.reject_reason)
			vec__push(search->sites, entry);

		size_t before = search->sites->len;

		if (!attribution__has_markers(scope) || has_lost_markers(search, scope))
			add_unmarked(search, source, scope);
		if (search->sites->len > before)
			hashmap__set(search->done, unmarked_key(search, scope), true);
	}
}

static u64 done_key(const struct line_search *search, const struct indexed_function *function)
{
	return (uintptr_t)function + ((u64)search->line << 48);
}

/* The instances of a template may have all their rows for the line in one run, as one statement. */
static void add_all_functions(const struct line_search *search,
			      const struct indexed_function *source)
{
	const struct name_index *index = &search->finder->target->debug.index;

	name_index__for_each(function, index) {
		const struct instance *first = &index->instances[function->first];

		if (function->line != source->line || function->file != source->file ||
		    !function->count || hashmap__get(search->done, done_key(search, function)) ||
		    !hashmap__get(&search->range->owners,
				  line_range__owner_key(first->unit, first->die)))
			continue;
		hashmap__set(search->done, done_key(search, function), true);
		add_all_copies(search, function);
	}
}

static void add_owner(const struct line_search *search, candidate_vec *candidates,
		      const struct candidate *first)
{
	const struct indexed_function *source =
		line_range__owner(search->range, search->unit, first->scope);
	struct site_finder *finder = search->finder;
	bool is_first = source && !hashmap__get(search->done, done_key(search, source));
	size_t before = search->sites->len;

	if (!is_wanted(search, first->scope))
		return;
	if (is_first)
		add_all_functions(search, source);
	if (attribution__has_markers(first->host))
		add_marked(search, candidates, first);
	else if (!flow_graphs__get(&finder->graphs, scope__address(scope__host(first->host))))
		vec__push(search->sites,
			  make_site(search, source, first->scope, first->statement->address));
	else if (!source)
		add_unmarked(search, source, first->scope);
	if (!is_first || search->sites->len == before || finder->target->kind == BINARY_KERNEL)
		return;

	struct site *site = &search->sites->items[before];

	if (entries__next_thunk_with_body(finder, finder->target->debug.index.names + source->name,
					  NULL) &&
	    attribution__is_optimised_by_gcc(first->host))
		site->reject_reason =
			"gcc has copied its function into a thunk, where it marks no lines";
	site->reject_reason = site->reject_reason				 ?:
				      shared_code__check_dropped(finder, source) ?:
				      shared_code__check_icf(finder, site);
}

static void find_owner_ahead(const struct line_search *search, struct candidate *candidate)
{
	const struct statement *marker = candidate->statement;
	const struct flow_graph *graph = flow_graphs__get(
		&search->finder->graphs, scope__address(scope__host(candidate->host)));
	u32 node = graph ? flow_graph__node_at(graph, marker->address) : NO_NODE;

	while (node != NO_NODE && !candidate->scope &&
	       (node = flow_graph__next_in_block(graph, node)) != NO_NODE) {
		const struct scope *scope = scope__of_statement(
			search->finder->target->debug.info, search->unit,
			flow_graph__instruction(graph, node)->address, marker->file, marker->line);

		if (!line_range__owner(search->range, search->unit, scope))
			continue;
		candidate->scope = scope__at(scope, marker->address, false);
		candidate->owner = scope__function(scope).die;
	}
}

/*
 * A marker may be on an instruction of the enclosing function, and then belongs to the inlined copy
 * that follows. If none does, it is counted with the nearest, whose variables may be the wrong ones
 * to read.
 */
static void assign_missing_owners(const struct line_search *search, candidate_vec *candidates)
{
	vec__for_each(candidate, candidates)
		if (!candidate->scope && !candidate->dropped)
			find_owner_ahead(search, candidate);
	vec__for_each(candidate, candidates) {
		const struct candidate *nearest = NULL;

		vec__for_each(other, candidates)
			if (!candidate->scope && other->scope &&
			    (!nearest || nearest < candidate) &&
			    scope__address(scope__host(other->scope)) ==
				    scope__address(scope__host(candidate->host)))
				nearest = other;
		candidate->owner = nearest ? nearest->owner : candidate->owner;
	}
}

static bool has_kept(const candidate_vec *candidates, u64 owner)
{
	vec__for_each(candidate, candidates)
		if (candidate->owner == owner && !candidate->dropped)
			return true;
	return false;
}

static void add_line(const struct line_search *search)
{
	struct debuginfo *info = search->finder->target->debug.info;
	const struct line_range *range = search->range;
	AUTO_VEC candidate_vec candidates = {};
	AUTO_HASHMAP struct hashmap owners = {};
	bool is_owned = !range->function;

	vec__for_each(statement, search->statements) {
		if (statement->line != search->line)
			continue;

		const struct scope *scope = scope__of_statement(
			info, search->unit, statement->address, statement->file, search->line);
		const struct scope *host =
			scope ?: scope__of_host(info, search->unit, statement->address);
		bool is_own = line_range__owner(range, search->unit, scope);

		is_owned |= is_own;
		if (scope ? !range->function || is_own : host && attribution__has_markers(host))
			vec__push(&candidates, { statement, scope, host,
						 .owner = scope ? scope__function(scope).die : 0 });
	}
	keep_copies(search->finder, search->statements, &candidates);
	assign_missing_owners(search, &candidates);
	vec__for_each(candidate, &candidates) {
		if (!is_owned || hashmap__get(&owners, candidate->owner) ||
		    (candidate->owner && !candidate->scope) ||
		    !has_kept(&candidates, candidate->owner))
			continue;
		hashmap__set(&owners, candidate->owner, true);
		add_owner(search, &candidates, candidate);
	}
}

void line_sites__find(struct site_finder *finder, const struct line_range *range,
		      const u32_vec *lines, site_vec *sites)
{
	AUTO_HASHMAP struct hashmap done = {};

	for (size_t i = 0; i < range->units.len && sites->len / 2 <= finder->options->max_probes;
	     i++) {
		AUTO_VEC statement_vec statements = {};
		u32 unit = range->units.items[i];

		statements__in_file(finder->target->debug.info, unit, range->file, &statements);
		vec__for_each(line, lines)
			add_line(&(struct line_search){ finder, range, unit, *line, &statements,
							&done, sites });
	}
}
