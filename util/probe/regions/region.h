/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * A region is the instructions that one copy of a function, or one line of it, was compiled to. An
 * optimiser moves arithmetic freely, but keeps side effects in order: calls, branches and stores
 * outside the stack frame. So those show when the region runs.
 */
#pragma once

#include "probe/sites/site-finder.h"

enum role {
	ROLE_NONE,
	ROLE_OWN, /* in the region, with no side effect */
	ROLE_OWN_SIDE_EFFECT,
	ROLE_FOREIGN_SIDE_EFFECT,
};

/* It starts zeroed and owns its arrays. */
struct region {
	struct site_finder *finder;
	const struct flow_graph *graph;
	const struct scope *scope;
	u32 line; /* 0 for the whole function */
	struct attribution *attributions;
	u8 *roles;
	bool may_have_copies;
	bool is_pure; /* it has no side effect, so each instruction is treated as one */
};

#define AUTO_REGION GUARD(region__free)

/* Returns false if the code is not available. */
bool region__open(struct region *region, struct site_finder *finder, const struct scope *scope,
		  u32 line);
void region__free(struct region *region);

static inline bool region__owns(const struct region *region, u32 node)
{
	return region->roles[node] == ROLE_OWN || region->roles[node] == ROLE_OWN_SIDE_EFFECT;
}

enum certainty {
	SURELY_NOT,
	SURELY,
	UNSURE,
};

/* The loops in the source around one of the region's instructions. */
struct region_loops {
	enum certainty outer; /* a loop that runs the whole region again */
	enum certainty inner; /* a loop of the region's own */
	bool is_conditional;  /* the region is under an if, inside any outer loop */
	bool is_one_token;    /* the instruction is from no macro */
	bool is_switch;
};

struct region_loops region__loops(const struct region *region, u32 node);
/* For a line that starts a loop: makes all iterations one run, by ignoring the loop's body. */
void region__include_loop_body(struct region *region);
/* Whether this copy of the function has any instruction, other than a jump, for a line. */
bool region__has_line(const struct region *region, u32 line);
/* Whether @to always runs after @from, with no branch and no side effect of the region between. */
bool region__has_no_side_effect_between(const struct region *region, u32 from, u32 to);
/* For a line that has no code in this copy: whether it may run there as merged code. */
bool region__may_have_lost_line(const struct region *region);
/* The first instruction from @node on that branches or has no successor. */
u32 region__next_branch(const struct region *region, u32 node);
/* The region's first instruction from @node on, with no branch between; or NO_NODE. */
u32 region__next_own(const struct region *region, u32 node);
/*
 * Detects vectorisation, unrolling, loop replacement and if-conversion, after which the code at
 * @starts does not run once for each run of the source. Returns the reason, or NULL.
 */
const char *region__check_transforms(const struct region *region, const u32_vec *starts);
