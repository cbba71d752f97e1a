// SPDX-License-Identifier: GPL-2.0-or-later
#include "probe/regions/starts.h"

#include "probe/regions/start-candidates.h"

static void judge_leads(struct leads *leads)
{
	size_t count = leads->graph->code.all.len;

	flow_graph__for_each(node, leads->graph)
		if (node == leads->graph->entry || leads->graph->nodes[node].is_root)
			leads__walk(leads, node, true, leads->is_lead, leads->paths);
	vec__for_each(lead, &leads->nodes)
		leads->verdicts[*lead] = leads->paths[*lead] ? BEGINS : 0;
	vec__for_each(from, &leads->nodes) {
		AUTO_FREE u8 *paths = xcalloc(count, sizeof(*paths));

		leads__walk(leads, *from, false, leads->is_lead, paths);
		vec__for_each(to, &leads->nodes)
			for (u32 kind = 0; kind < PATH_KINDS; kind++)
				if (paths[*to] >> kind & 1) {
					enum verdict verdict =
						leads__judge(leads, *from, *to, kind);

					leads->verdicts[*to] |= verdict;
					leads->repeats |=
						verdict != CONTINUES && !(kind & PASSED_FOREIGN);
				}
		flow_graph__for_each(node, leads->graph)
			leads->paths[node] |= paths[node];
	}
}

/* Values are at their freshest on the first instruction, unless that may be another copy's. */
static u32 first_instruction(const struct leads *leads, u32 lead)
{
	const struct region *region = leads->region;
	u32 first = lead, line = region->attributions[lead].line;

	for (u32 node = lead;
	     (node = flow_graph__previous_in_line(leads->graph, node)) != NO_NODE &&
	     region->roles[node] < ROLE_OWN_ANCHOR;) {
		u32 own = region->attributions[node].line;

		if (region->roles[node] == ROLE_OWN && own &&
		    own < line + (leads->nodes.len == 1 && !leads->recurses))
			first = node;
	}
	return first;
}

static void add_site(const struct leads *leads, const struct site *model, u32 node, site_vec *sites)
{
	struct site *site = vec__push(sites, *model);

	site->address = flow_graph__instruction(leads->graph, node)->address;
	site->scope = scope__at(leads->region->scope, site->address, !leads->region->line);
}

/* The lead heads a loop of the region's own, so the probe goes on each way into that loop. */
static bool add_ways_in(const struct leads *leads, const struct site *model, u32 lead,
			site_vec *sites)
{
	const struct flow_graph *graph = leads->graph;
	u32 head = lead;

	for (u32 node = lead;
	     node != NO_NODE && (node == lead || leads->region->roles[node] < ROLE_OWN_ANCHOR);
	     node = flow_graph__previous_in_line(graph, node))
		head = node;
	if (head == graph->entry || !flow_graph__is_join(graph, head))
		return false;
	vec__for_each(before, &graph->nodes[head].predecessors) {
		const struct instruction *in = flow_graph__instruction(graph, *before);
		u8 paths = leads->paths[*before];

		if (leads->region->roles[*before] == ROLE_OWN_ANCHOR &&
		    (leads->is_lead[*before] || !paths__passed_foreign(paths)))
			continue;
		if (leads->region->roles[*before] == ROLE_NONE ||
		    leads->region->roles[*before] == ROLE_OWN) {
			if (!paths__passed_foreign(paths))
				continue;
			if (paths__stayed_inside(paths))
				return false;
		}
		if (!site_finder__may_cross(leads->region->finder, in))
			return false;
		add_site(leads, model, head, sites);
		site__move_across(vec__last(sites), in, in->address);
	}
	return true;
}

static const char *add_sites(const struct leads *leads, const struct site *model, site_vec *sites)
{
	AUTO_VEC u32_vec starts = {};
	size_t before = sites->len;

	vec__for_each(lead, &leads->nodes) {
		u8 verdict = leads->verdicts[*lead];

		const char *cause = verdict & UNDECIDED ?
					    region__check_turns(leads->region, &leads->nodes) :
					    NULL;

		if (cause)
			return cause;
		if (verdict & UNDECIDED)
			return leads->recurses ?
				       "the compiler has turned its recursion into a loop" :
			       leads->loops.outer == UNSURE || leads->loops.inner == UNSURE ?
				       "the compiler has repeated its code, and kperf cannot tell from the source, if that is at hand, whether each copy is another run" :
				       "the compiler has repeated its code in a way that does not show where each run starts";
		if (verdict == (BEGINS | CONTINUES) && !add_ways_in(leads, model, *lead, sites))
			return "no instruction runs just once each time that it does";
		if (verdict != BEGINS)
			continue;
		add_site(leads, model, first_instruction(leads, *lead), sites);
		vec__last(sites)->last_choice =
			flow_graph__instruction(leads->graph, *lead)->address;
	}
	for (size_t i = before; i < sites->len; i++)
		vec__push(&starts, flow_graph__node_at(leads->graph, sites->items[i].address));
	if (leads__miss_a_run(leads))
		return "the compiler has removed the start of some of its copies";
	return region__check_turns(leads->region, &starts);
}

bool starts__find(struct region *region, const struct site *model, bool recurses, site_vec *sites)
{
	GUARD(leads__free) struct leads leads = leads__find(region, recurses);
	const char *flaw = "the compiler has made more copies of it than kperf follows";
	size_t before = sites->len;

	if (!leads.nodes.len)
		return false;
	if (leads.nodes.len <= MAX_LEADS) {
		judge_leads(&leads);
		flaw = add_sites(&leads, model, sites);
	}
	if (sites->len == before)
		add_site(&leads, model, leads.nodes.items[0], sites);
	vec__last(sites)->flaw = vec__last(sites)->flaw ?: flaw;
	return leads.repeats;
}
