// SPDX-License-Identifier: GPL-2.0-or-later
#include "probe/regions/marker-check.h"

#include "probe/regions/start-candidates.h"

/* Each array has a member for each node. */
struct comparison {
	struct start_candidates candidates;
	const u32_vec *marked;
	bool *is_marked;
	bool *stops;	       /* the markers and the candidates */
	bool *is_unmarked;     /* a candidate that can begin a run with no marker before it */
	bool *is_late;	       /* a marker with no candidate right after it */
	u64_vec first;	       /* the signatures of the candidates that follow a marker */
	bool has_stray_marker; /* no candidate follows it */
};

static void comparison__free(struct comparison *comparison)
{
	start_candidates__free(&comparison->candidates);
	free(comparison->is_marked);
	free(comparison->stops);
	free(comparison->is_unmarked);
	free(comparison->is_late);
	vec__free(&comparison->first);
}

static void find_unmarked(struct comparison *comparison, u32 from, bool is_start)
{
	const struct start_candidates *candidates = &comparison->candidates;
	AUTO_FREE u8 *paths = xcalloc(candidates->graph->code.all.len, sizeof(*paths));

	start_candidates__walk(candidates, from, is_start, comparison->stops, paths);
	vec__for_each(to, &candidates->nodes)
		for (u32 kind = 0; kind < PATH_KINDS; kind++)
			if (paths[*to] >> kind & 1 && !comparison->is_marked[*to] &&
			    (is_start ||
			     start_candidates__classify(candidates, from, *to, kind) == BEGINS_RUN))
				comparison->is_unmarked[*to] = true;
}

/*
 * Returns false if the marker leads to code that others reach without it, or lies before a label.
 */
static bool follow_marker(struct comparison *comparison, u32 node)
{
	const struct start_candidates *candidates = &comparison->candidates;
	AUTO_FREE u8 *paths = xcalloc(candidates->graph->code.all.len, sizeof(*paths));
	size_t before = comparison->first.len;

	if (!candidates->is_candidate[node])
		start_candidates__walk(candidates, node, false, comparison->stops, paths);
	vec__for_each(candidate, &candidates->nodes)
		if (paths[*candidate] || *candidate == node)
			vec__push(&comparison->first,
				  start_candidates__signature(candidates, *candidate));
	comparison->has_stray_marker |= comparison->first.len == before;
	comparison->is_late[node] = !candidates->is_candidate[node];
	vec__for_each(candidate, &candidates->nodes)
		comparison->is_late[node] &= !paths__stayed_inside(paths[*candidate]);
	flow_graph__for_each(next, candidates->graph) {
		bool is_marked_again = comparison->is_marked[next] && next != node &&
				       flow_graph__is_join(candidates->graph, node);

		if (paths__stayed_inside(paths[next]) &&
		    (comparison->is_unmarked[next] || is_marked_again))
			return false;
	}
	return true;
}

/* Arithmetic may be hoisted far above its marker, but not onto a path that reaches none. */
static enum agreement compare_pure(const struct comparison *comparison)
{
	vec__for_each(candidate, &comparison->candidates.nodes) {
		if (!comparison->is_unmarked[*candidate] || !comparison->candidates.region->line)
			continue;

		AUTO_FREE bool *reached =
			flow_graph__reachable(comparison->candidates.graph, *candidate, NULL);
		bool is_hoisted = false;

		vec__for_each(marker, comparison->marked)
			is_hoisted |= reached[*marker];
		if (!is_hoisted)
			return MARKERS_CONFLICT;
	}
	return MARKERS_AGREE;
}

/* Code common to both sides of a branch may be hoisted above it, with the line of one side. */
static bool precedes_branch_to_marker(const struct comparison *comparison, u32 candidate)
{
	const struct start_candidates *candidates = &comparison->candidates;
	AUTO_FREE u8 *paths = xcalloc(candidates->graph->code.all.len, sizeof(*paths));

	start_candidates__walk(candidates, candidate, false, comparison->stops, paths);
	vec__for_each(marker, comparison->marked)
		if (comparison->is_late[*marker] && paths__passed_foreign(paths[*marker]))
			return true;
	return false;
}

static enum agreement compare_side_effects(struct comparison *comparison)
{
	struct start_candidates *candidates = &comparison->candidates;

	vec__for_each(node, comparison->marked)
		if (!follow_marker(comparison, *node))
			return MARKERS_CONFLICT;
	/* Any other side effect that is reached without a marker is in a tail that was merged. */
	vec__for_each(candidate, &candidates->nodes) {
		u64 own = start_candidates__signature(candidates, *candidate);

		if (comparison->is_unmarked[*candidate] &&
		    (!comparison->first.len || vec__contains(&comparison->first, own)))
			return precedes_branch_to_marker(comparison, *candidate) ?
				       MARKERS_CONFLICT :
				       MARKERS_ARE_MISSING;
	}
	vec__for_each(node, comparison->marked)
		candidates->is_candidate[*node] = true;
	return (comparison->has_stray_marker && candidates->region->line) ||
			       start_candidates__miss_a_run(candidates) ?
		       MARKERS_CONFLICT :
		       MARKERS_AGREE;
}

enum agreement marker_check__compare(struct region *region, const u32_vec *marked)
{
	size_t count = region->graph->code.all.len;
	GUARD(comparison__free)
	struct comparison comparison = {
		start_candidates__find(region, false), marked,
		xcalloc(count, sizeof(bool)),	       xcalloc(count, sizeof(bool)),
		xcalloc(count, sizeof(bool)),	       .is_late = xcalloc(count, sizeof(bool))
	};

	if (comparison.candidates.nodes.len > MAX_START_CANDIDATES)
		return MARKERS_CONFLICT;
	vec__for_each(node, marked)
		comparison.is_marked[*node] = true;
	flow_graph__for_each(node, region->graph)
		comparison.stops[node] =
			comparison.is_marked[node] || comparison.candidates.is_candidate[node];
	find_unmarked(&comparison, region->graph->entry, true);
	vec__for_each(candidate, &comparison.candidates.nodes)
		find_unmarked(&comparison, *candidate, false);
	return region->is_pure ? compare_pure(&comparison) : compare_side_effects(&comparison);
}
