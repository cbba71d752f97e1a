// SPDX-License-Identifier: GPL-2.0-or-later
#include "probe/sites/site-finder.h"

#include "probe/flow/callees.h"

struct site_finder site_finder__new(struct probe_target *target, const struct probe_spec *spec,
				    const struct probe_options *options)
{
	return (struct site_finder){ target, spec, options, .graphs.code.target = target,
				     .sources.dirs = probe_options__source_dirs(options) };
}

u32 site_finder__point_id(struct site_finder *finder, const struct site *site, u64 ordinal,
			  u32 line)
{
	const struct indexed_function *source = site->source;
	const char *symbol =
		source ? finder->target->debug.index.names + source->name : site->function;
	AUTO_FREE char *stem = xstrndup(symbol, name__stem_length(symbol));
	/*
	 * A constructor's variants are one function. In Rust, two functions may differ only in the
	 * hash.
	 */
	AUTO_FREE char *name = glob__matches("_ZN*17h????????????????E", stem) ?
				       xstrdup(stem) :
				       name__readable(stem, true);
	AUTO_FREE char *key = xasprintf("%s %u %" PRIu64 " %u", name, source ? source->file : 0,
					source ? source->line : ordinal, line);

	return intern__add_string(&finder->points, key);
}

const struct flow_graph *site_finder__graph(struct site_finder *finder, const struct site *site)
{
	return site->has_host ? flow_graphs__get(&finder->graphs, site->host) : NULL;
}

void site_finder__free(struct site_finder *finder)
{
	flow_graphs__free(&finder->graphs);
	source_texts__free(&finder->sources);
	intern__free(&finder->points);
}

bool site_finder__may_cross(struct site_finder *finder, const struct instruction *instruction)
{
	if (instruction->flow == FLOW_CALL)
		return finder->target->kind == BINARY_USER && !finder->options->timing.is_on &&
		       callees__returns_promptly(&finder->graphs, instruction);
	return instruction->flow == FLOW_NEXT ||
	       (instruction->flow == FLOW_JUMP && instruction->target);
}
