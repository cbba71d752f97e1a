/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * The instructions that one copy of a function, or one line of it, was compiled to. An optimiser
 * moves arithmetic freely, but keeps calls, stores and branches in their order, so those, the
 * anchors, show when the region runs.
 */
#pragma once

#include "probe/sites/site-finder.h"

enum role {
	ROLE_NONE,
	ROLE_OWN, /* but no anchor */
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
	bool is_pure; /* it only computes, so all its instructions have to serve as anchors */
};

#define AUTO_REGION GUARD(region__free)

/* Returns false if the code is not at hand. */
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

/* What the source says of the loops around one of the region's instructions. */
struct region_loops {
	enum certainty outer; /* a loop that runs the whole region again */
	enum certainty inner; /* a loop of the region's own */
	bool is_conditional;  /* the region stands under an if, inside any outer loop */
	bool is_one_token;    /* the instruction is from no macro */
	bool is_switch;
};

struct region_loops region__loops(const struct region *region, u32 node);
/* For a line on which a loop starts: its body is not outside it, so it runs once for all turns. */
void region__include_loop_body(struct region *region);
/* Whether this copy of the function has any instruction, other than a jump, for a line. */
bool region__has_line(const struct region *region, u32 line);
/* Whether @to always runs after @from, with no branch and none of the region's anchors between. */
bool region__has_no_side_effect_between(const struct region *region, u32 from, u32 to);
/* For a line that has no code in this copy: whether it may run there as merged code. */
bool region__may_have_lost_line(const struct region *region);
/* Where the code from @node on first branches or ends. */
u32 region__next_branch(const struct region *region, u32 node);
/* The first instruction of the region that runs after @node without a branch between, or NO_NODE.
 */
u32 region__next_own(const struct region *region, u32 node);
/*
 * Says why probes on these nodes would not fire once for each time that the source runs the region,
 * although they do for each time that its code runs; or returns NULL.
 */
const char *region__check_transforms(const struct region *region, const u32_vec *starts);
