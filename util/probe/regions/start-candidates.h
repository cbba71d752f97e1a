/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * A start candidate is a side effect that can be the first of its region to run, or a copy of one.
 * The paths from one candidate to the next tell whether that one begins another run of the region.
 */
#pragma once

#include "probe/regions/region.h"

#define MAX_START_CANDIDATES 256

enum transition {
	BEGINS_RUN = 1,
	CONTINUES_RUN = 2,
	UNDECIDED = 4,
};

/*
 * The side effects that a path has passed since the last candidate. A set of paths has a bit for
 * each combination.
 */
enum {
	PASSED_FOREIGN = 1,
	PASSED_OWN = 2, /* the region's own, from another source token */
	PATH_KINDS = 4,
};

/* It owns its arrays, which have a member for each node of the graph. */
struct start_candidates {
	struct region *region;
	const struct flow_graph *graph;
	bool recurses; /* calls of the function to itself have become jumps */
	u32_vec nodes;
	bool *is_candidate;
	u8 *transitions, *paths; /* for the caller to fill */
	struct region_loops loops;
	bool has_later_token; /* each run goes on to a side effect of another token */
	bool repeats;
};

struct start_candidates start_candidates__find(struct region *region, bool recurses);
void start_candidates__free(struct start_candidates *candidates);

/* The same for all copies of an instruction. Registers and the sense of a branch may differ. */
u64 start_candidates__signature(const struct start_candidates *candidates, u32 node);
/* Adds to @paths those from @from, or from just after it, to the first node set in @ends. */
void start_candidates__walk(const struct start_candidates *candidates, u32 from, bool is_start,
			    const bool *ends, u8 *paths);
/* Whether a path of this @kind between two candidates begins a new run at @to. */
enum transition start_candidates__classify(const struct start_candidates *candidates, u32 from,
					   u32 to, u32 kind);
/*
 * Whether a side effect repeats after foreign code with no candidate between, so a run is missed.
 */
bool start_candidates__miss_a_run(const struct start_candidates *candidates);

bool paths__passed_foreign(u8 paths);
bool paths__stayed_inside(u8 paths);
