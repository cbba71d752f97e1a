/* SPDX-License-Identifier: GPL-2.0-or-later */
/* The state that all steps share while they resolve one spec. It owns what it reads on the way. */
#pragma once

#include "probe/flow/flow-graph.h"
#include "probe/flow/source-text.h"
#include "probe/sites/site.h"
#include "probe/spec/names.h"
#include "probe/spec/options.h"
#include "probe/spec/spec.h"

struct site_finder {
	struct probe_target *target;
	const struct probe_spec *spec;
	const struct probe_options *options;
	struct flow_graphs graphs;
	struct source_texts sources;
	struct intern_table points;
	bool is_glob; /* the spec's function is a glob */
};

#define AUTO_SITE_FINDER GUARD(site_finder__free)

struct site_finder site_finder__new(struct probe_target *target, const struct probe_spec *spec,
				    const struct probe_options *options);
/*
 * The id of the probe point for a site's function or, with a @line that is not 0, for that line of
 * it. @ordinal tells apart functions of one name that have no debug information.
 */
u32 site_finder__point_id(struct site_finder *finder, const struct site *site, u64 ordinal,
			  u32 line);
/* The graph of the function that a site is in, or NULL if its code is not available. */
const struct flow_graph *site_finder__graph(struct site_finder *finder, const struct site *site);
/* Whether a probe may move back onto @instruction from the instruction that follows it. */
bool site_finder__may_cross(struct site_finder *finder, const struct instruction *instruction);
void site_finder__free(struct site_finder *finder);
