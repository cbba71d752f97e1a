// SPDX-License-Identifier: GPL-2.0-or-later
#include "probe/starts.h"

#define MAX_LEADS 256

/*
 * A lead is an anchor that can be the first of its region to run, or a copy of such an anchor. The
 * paths from each lead to the next tell whether that one begins another run.
 */
enum verdict {
	BEGINS = 1,
	CONTINUES = 2,
	UNDECIDED = 4,
};

/* What a path has passed since its last lead. */
enum {
	PASSED_FOREIGN = 1,
	PASSED_OWN = 2, /* an anchor from another token */
	PATH_KINDS = 4,
};

struct start_search {
	struct region *region;
	const struct flow_graph *graph;
	bool recurses;
	u32_vec leads;
	bool *is_lead;
	u8 *verdicts;
	u8 *paths; /* by node: a bit for each kind of path that gets there */
	struct region_loops loops;
	bool has_later_token; /* every run goes on from its lead's token to an anchor of another */
	bool repeats;
};

static void start_search__free(struct start_search *search)
{
	vec__free(&search->leads);
	free(search->is_lead);
	free(search->verdicts);
	free(search->paths);
}

/* The same for all copies of an instruction. Registers and the sense of a branch may differ. */
static u64 signature(const struct start_search *search, u32 node)
{
	const struct instruction *in = flow_graph__instruction(search->graph, node);
	u64 position = search->region->attributions[node].position;

	if (!search->region->may_have_copies)
		return node;
	if (in->flow == FLOW_BRANCH)
		return position;
	/* What a call or a store is aimed at may differ too, but is all that tells a macro's apart.
	 */
	u64 aim = search->loops.is_one_token ? 0 :
		  in->import		     ? hash__bytes(in->import, strlen(in->import)) :
		  in->flow		     ? in->target :
		  in->effects.base == search->region->finder->target->arch->program_counter ?
			     in->address + in->size + in->effects.offset :
			     0;

	if (in->flow || in->effects.stores)
		return hash__u64(hash__u64(position) + !in->flow) + aim;
	return hash__u64(position) + hash__bytes(in->mnemonic, strlen(in->mnemonic));
}

/* Calls a path's end the first node after @from that is set in @ends. Fills @paths for all it
 * meets. */
static void walk(const struct start_search *search, u32 from, bool is_start, const bool *ends,
		 u8 *paths)
{
	const struct region *region = search->region;
	AUTO_VEC u64_vec pending = {};

	if (is_start)
		vec__push(&pending, (u64)from * PATH_KINDS + PASSED_FOREIGN);
	else
		vec__for_each(next, &search->graph->nodes[from].successors)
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
		vec__for_each(next, &search->graph->nodes[node].successors)
			if (!ends[node])
				vec__push(&pending, (u64)*next * PATH_KINDS + kind);
	}
}

static bool has_passed_foreign(u8 paths)
{
	return paths & (1 << PASSED_FOREIGN | 1 << (PASSED_FOREIGN | PASSED_OWN));
}

static bool has_stayed_inside(u8 paths)
{
	return paths & (1 << 0 | 1 << PASSED_OWN);
}

/*
 * A landing pad leads into the middle of a region, unless the region is found nowhere else. Without
 * optimisation, an instruction that starts no statement may only have inherited the line before it.
 */
static void find_leads(struct start_search *search)
{
	const struct region *region = search->region;
	size_t count = search->graph->code.all.len;
	AUTO_FREE bool *is_anchor = xcalloc(count, sizeof(*is_anchor));
	AUTO_FREE u8 *paths = xcalloc(count, sizeof(*paths));
	AUTO_VEC u64_vec first = {};
	bool has_statement = false;

	flow_graph__for_each(node, search->graph) has_statement |=
		region->roles[node] == ROLE_OWN_ANCHOR &&
		region->attributions[node].starts_statement;
	flow_graph__for_each(node, search->graph) is_anchor[node] =
		region->roles[node] == ROLE_OWN_ANCHOR &&
		(region->attributions[node].starts_statement || !has_statement ||
		 region->may_have_copies);
	for (int from_roots = 0; from_roots < 2 && !first.len; from_roots++) {
		flow_graph__for_each(
			node, search->graph) if (from_roots ? search->graph->nodes[node].is_root :
							      node == search->graph->entry)
			walk(search, node, true, is_anchor, paths);
		flow_graph__for_each(node, search->graph)
		{
			if (!is_anchor[node] || !paths[node])
				continue;
			if (!first.len)
				search->loops = region__loops(region, node);
			vec__push(&first, signature(search, node));
		}
	}
	flow_graph__for_each(node, search->graph)
	{
		u64 own = is_anchor[node] ? signature(search, node) : 0;

		search->is_lead[node] = is_anchor[node] && vec__contains(&first, own);
		if (search->is_lead[node])
			vec__push(&search->leads, node);
	}
}

static enum verdict judge(const struct start_search *search, u32 from, u32 to, u32 kind)
{
	const struct region *region = search->region;
	const struct region_loops *loops = &search->loops;
	u32 from_line = region->attributions[from].line, to_line = region->attributions[to].line;
	bool is_copy = signature(search, from) == signature(search, to);

	if (search->recurses && is_copy && !kind && from != to && search->has_later_token)
		return CONTINUES;
	if (search->recurses && !(kind & PASSED_FOREIGN))
		return loops->inner == SURELY || region->is_pure ||
				       flow_graph__instruction(search->graph, to)->flow ==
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
	if ((loops->is_switch || search->has_later_token) && !kind && from != to)
		return CONTINUES;
	if (from == to || kind & PASSED_OWN || to_line < from_line)
		return BEGINS;
	/* A token makes one call, and one store to an address, but any amount of arithmetic. */
	return is_copy && loops->outer == SURELY && loops->is_one_token && !region->is_pure ?
		       BEGINS :
		       UNDECIDED;
}

static bool always_reaches_later_token(const struct start_search *search)
{
	const struct region *region = search->region;

	vec__for_each(lead, &search->leads) {
		AUTO_FREE u8 *paths = xcalloc(search->graph->code.all.len, sizeof(*paths));

		walk(search, *lead, false, search->is_lead, paths);
		flow_graph__for_each(
			node, search->graph) if (paths[node] & 1 &&
						 (region->roles[node] == ROLE_FOREIGN_ANCHOR ||
						  search->graph->nodes[node].exit ==
							  EXIT_RETURN)) return false;
	}
	flow_graph__for_each(node,
			     search->graph) if (region->roles[node] == ROLE_OWN_ANCHOR &&
						!region->is_pure &&
						region->attributions[node].position !=
							region->attributions[search->leads.items[0]]
								.position) return true;
	return false;
}

static void judge_leads(struct start_search *search)
{
	size_t count = search->graph->code.all.len;

	search->has_later_token = always_reaches_later_token(search);

	flow_graph__for_each(node, search->graph) if (node == search->graph->entry ||
						      search->graph->nodes[node].is_root)
		walk(search, node, true, search->is_lead, search->paths);
	vec__for_each(lead, &search->leads)
		search->verdicts[*lead] = search->paths[*lead] ? BEGINS : 0;
	vec__for_each(from, &search->leads) {
		AUTO_FREE u8 *paths = xcalloc(count, sizeof(*paths));

		walk(search, *from, false, search->is_lead, paths);
		vec__for_each(to, &search->leads)
			for (u32 kind = 0; kind < PATH_KINDS; kind++)
				if (paths[*to] >> kind & 1) {
					enum verdict verdict = judge(search, *from, *to, kind);

					search->verdicts[*to] |= verdict;
					search->repeats |=
						verdict != CONTINUES && !(kind & PASSED_FOREIGN);
				}
		flow_graph__for_each(node, search->graph) search->paths[node] |= paths[node];
	}
}

/* An anchor that runs again, after other code and with no lead between, is in a run that has none.
 */
static bool has_run_without_lead(const struct start_search *search)
{
	const struct region *region = search->region;

	if (search->loops.outer == SURELY_NOT || !region->may_have_copies)
		return false;
	flow_graph__for_each(from, search->graph)
	{
		if (region->roles[from] != ROLE_OWN_ANCHOR ||
		    (search->is_lead[from] &&
		     (region->is_pure || !vec__contains(&search->leads, from))))
			continue;

		AUTO_FREE u8 *paths = xcalloc(search->graph->code.all.len, sizeof(*paths));

		walk(search, from, false, search->is_lead, paths);
		flow_graph__for_each(
			to,
			search->graph) if (has_passed_foreign(paths[to]) &&
					   region->roles[to] == ROLE_OWN_ANCHOR &&
					   !search->is_lead[to] &&
					   (search->is_lead[from] ?
						    region->attributions[to].position ==
							    region->attributions[from].position :
						    signature(search, to) ==
							    signature(search, from))) return true;
	}
	return false;
}

/* Values are at their freshest on the first instruction, unless that may be another copy's. */
static u32 first_instruction(const struct start_search *search, u32 lead)
{
	const struct region *region = search->region;
	u32 first = lead, line = region->attributions[lead].line;

	for (u32 node = lead;
	     (node = flow_graph__previous_in_line(search->graph, node)) != NO_NODE &&
	     region->roles[node] < ROLE_OWN_ANCHOR;) {
		u32 own = region->attributions[node].line;

		if (region->roles[node] == ROLE_OWN && own &&
		    own < line + (search->leads.len == 1 && !search->recurses))
			first = node;
	}
	return first;
}

static void add_site(const struct start_search *search, const struct site *model, u32 node,
		     site_vec *sites)
{
	struct site *site = vec__push(sites, *model);

	site->address = flow_graph__instruction(search->graph, node)->address;
	site->scope = scope__at(search->region->scope, site->address, !search->region->line);
}

/* The lead heads a loop of the region's own, so the probe goes on each way into that loop. */
static bool add_ways_in(const struct start_search *search, const struct site *model, u32 lead,
			site_vec *sites)
{
	const struct flow_graph *graph = search->graph;
	u32 head = lead;

	for (u32 node = lead;
	     node != NO_NODE && (node == lead || search->region->roles[node] < ROLE_OWN_ANCHOR);
	     node = flow_graph__previous_in_line(graph, node))
		head = node;
	if (head == graph->entry || !flow_graph__is_join(graph, head))
		return false;
	vec__for_each(before, &graph->nodes[head].predecessors) {
		const struct instruction *in = flow_graph__instruction(graph, *before);
		u8 paths = search->paths[*before];

		if (search->region->roles[*before] == ROLE_OWN_ANCHOR &&
		    (search->is_lead[*before] || !has_passed_foreign(paths)))
			continue;
		if (search->region->roles[*before] == ROLE_NONE ||
		    search->region->roles[*before] == ROLE_OWN) {
			if (!has_passed_foreign(paths))
				continue;
			if (has_stayed_inside(paths))
				return false;
		}
		if (!site_finder__may_cross(search->region->finder, in))
			return false;
		add_site(search, model, head, sites);
		site__move_across(vec__last(sites), in, in->address);
	}
	return true;
}

static const char *add_sites(const struct start_search *search, const struct site *model,
			     site_vec *sites)
{
	AUTO_VEC u32_vec starts = {};
	size_t before = sites->len;

	vec__for_each(lead, &search->leads) {
		u8 verdict = search->verdicts[*lead];

		if (verdict & UNDECIDED)
			return search->recurses ?
				       "the compiler has turned its recursion into a loop" :
			       search->loops.outer == UNSURE || search->loops.inner == UNSURE ?
				       "the compiler has repeated its code, and kperf cannot tell from the source, if that is at hand, whether each copy is another run" :
				       "the compiler has repeated its code in a way that does not show where each run starts";
		if (verdict == (BEGINS | CONTINUES) && !add_ways_in(search, model, *lead, sites))
			return "no instruction runs just once each time that it does";
		if (verdict != BEGINS)
			continue;
		add_site(search, model, first_instruction(search, *lead), sites);
		vec__last(sites)->last_choice =
			flow_graph__instruction(search->graph, *lead)->address;
	}
	for (size_t i = before; i < sites->len; i++)
		vec__push(&starts, flow_graph__node_at(search->graph, sites->items[i].address));
	if (has_run_without_lead(search))
		return "the compiler has removed the start of some of its copies";
	return region__check_turns(search->region, &starts);
}

static struct start_search new_search(struct region *region, bool recurses)
{
	size_t count = region->graph->code.all.len;
	struct start_search search = { region,
				       region->graph,
				       recurses,
				       .is_lead = xcalloc(count, sizeof(bool)),
				       xcalloc(count, 1),
				       xcalloc(count, 1) };

	find_leads(&search);
	if (region->line && search.loops.inner == SURELY)
		region__include_loop_body(region);
	return search;
}

/* Finds the leads at which a run can begin without having passed a marker. */
static void walk_unmarked(struct start_search *search, const bool *stops, const bool *is_marked,
			  bool *is_unmarked)
{
	const struct flow_graph *graph = search->graph;

	flow_graph__for_each(from, graph)
	{
		bool is_start = from == graph->entry;

		if (!is_start && !search->is_lead[from])
			continue;

		AUTO_FREE u8 *paths = xcalloc(graph->code.all.len, sizeof(*paths));

		walk(search, from, is_start, stops, paths);
		vec__for_each(to, &search->leads)
			for (u32 kind = 0; kind < PATH_KINDS; kind++)
				is_unmarked[*to] |=
					paths[*to] >> kind & 1 && !is_marked[*to] &&
					(is_start || judge(search, from, *to, kind) == BEGINS);
	}
}

/* Arithmetic may be done long before its marker. */
static bool is_hoisted(const struct flow_graph *graph, const u32_vec *marked, u32 node)
{
	AUTO_FREE bool *reached = flow_graph__reachable(graph, node, NULL);

	vec__for_each(marker, marked)
		if (reached[*marker])
			return true;
	return false;
}

enum agreement starts__compare(struct region *region, const u32_vec *marked)
{
	const struct flow_graph *graph = region->graph;
	GUARD(start_search__free) struct start_search search = new_search(region, false);
	AUTO_FREE bool *is_marked = xcalloc(graph->code.all.len, sizeof(bool));
	AUTO_FREE bool *is_unmarked = xcalloc(graph->code.all.len, sizeof(bool));
	AUTO_FREE bool *stops = xcalloc(graph->code.all.len, sizeof(bool));

	if (search.leads.len > MAX_LEADS)
		return MARKERS_AGREE;
	search.has_later_token = search.leads.len && always_reaches_later_token(&search);
	vec__for_each(node, marked)
		is_marked[*node] = true;
	flow_graph__for_each(node, graph) stops[node] = is_marked[node] || search.is_lead[node];
	walk_unmarked(&search, stops, is_marked, is_unmarked);
	vec__for_each(node, marked) {
		AUTO_FREE u8 *paths = xcalloc(graph->code.all.len, sizeof(*paths));

		if (!search.is_lead[*node])
			walk(&search, *node, false, stops, paths);
		flow_graph__for_each(
			next,
			graph) if (has_stayed_inside(paths[next]) && !region->is_pure &&
				   (is_unmarked[next] ||
				    (is_marked[next] && next != *node &&
				     flow_graph__is_join(graph, *node)))) return MARKERS_CONFLICT;
	}
	vec__for_each(lead, &search.leads) {
		if (is_unmarked[*lead] && !region->is_pure)
			return MARKERS_ARE_MISSING;
		if (is_unmarked[*lead] && region->line && !is_hoisted(graph, marked, *lead))
			return MARKERS_CONFLICT;
	}
	vec__for_each(node, marked)
		search.is_lead[*node] = true;
	return !region->is_pure && has_run_without_lead(&search) ? MARKERS_CONFLICT : MARKERS_AGREE;
}

bool starts__find(struct region *region, const struct site *model, bool recurses, site_vec *sites)
{
	GUARD(start_search__free) struct start_search search = new_search(region, recurses);
	const char *flaw = "the compiler has made more copies of it than kperf follows";
	size_t before = sites->len;

	if (!search.leads.len)
		return false;
	if (search.leads.len <= MAX_LEADS) {
		judge_leads(&search);
		flaw = add_sites(&search, model, sites);
	}
	if (sites->len == before)
		add_site(&search, model, search.leads.items[0], sites);
	vec__last(sites)->flaw = vec__last(sites)->flaw ?: flaw;
	return search.repeats;
}
