// SPDX-License-Identifier: GPL-2.0-or-later
/* What all kinds of site have in common. */
#include "probe/sites/sites.h"

#include "base/log.h"
#include "probe/flow/callees.h"
#include "probe/sites/shared-code.h"
#include "probe/sites/site-check.h"

struct site_finder site_finder__new(struct probe_target *target, const struct probe_spec *spec,
				    const struct probe_options *options)
{
	return (struct site_finder){ target, spec, options, .graphs.code.target = target,
				     .sources.root = options->source_root };
}

u32 site_finder__family(struct site_finder *finder, const struct site *site, u64 namesake, u32 line)
{
	const struct indexed_function *source = site->source;
	const char *symbol =
		source ? finder->target->debug.index.names + source->name : site->function;
	AUTO_FREE char *stem = xstrndup(symbol, name__stem_length(symbol));
	/* A constructor's variants are one function. In Rust only a hash may tell two apart. */
	AUTO_FREE char *name = glob__matches("_ZN*17h????????????????E", stem) ?
				       xstrdup(stem) :
				       name__readable(stem, true);
	AUTO_FREE char *key = xasprintf("%s %u %" PRIu64 " %u", name, source ? source->file : 0,
					source ? source->line : namesake, line);

	return intern__add_string(&finder->families, key);
}

const struct flow_graph *site_finder__graph(struct site_finder *finder, const struct site *site)
{
	return site->has_host ? flow_graphs__get(&finder->graphs, site->host) : NULL;
}

void site_finder__free(struct site_finder *finder)
{
	flow_graphs__free(&finder->graphs);
	source_texts__free(&finder->sources);
	intern__free(&finder->families);
}

const struct scope *site__scope(struct probe_target *target, struct site *site)
{
	if (site->scope || site->is_statement || !probe_target__index(target))
		return site->scope;
	if (site->instance)
		return site->scope = scope__of_instance(target->debug.info, site->instance);

	const struct raw_symbol *function = probe_target__function_at(target, site->address);

	return site->scope = scope__of_address(target->debug.info,
					       function ? function->address : site->address,
					       site->address);
}

void site__find_host(struct site_finder *finder, struct site *site)
{
	struct function_bounds function;

	if (site->scope && !site->symbol) {
		site->host = scope__address(scope__host(site->scope));
		site->has_host = true;
		site_check__host(finder, site);
	} else if (site->symbol && !site->offset) {
		site->host = site->address;
		site->has_host = !ends_with(site->symbol->name, "@plt");
	} else if (target_code__function_at(finder->target, site->address, &function)) {
		site->host = function.start;
		site->has_host = true;
	}
	site->flaw = site->flaw ?: site->is_fixed ? NULL : shared_code__check_host(finder, site);
}

bool site_finder__may_cross(struct site_finder *finder, const struct instruction *instruction)
{
	if (instruction->flow == FLOW_CALL)
		return finder->target->kind == BINARY_USER &&
		       callees__is_brief(&finder->graphs, instruction);
	return instruction->flow == FLOW_NEXT ||
	       (instruction->flow == FLOW_JUMP && instruction->target);
}

void site__move_across(struct site *site, const struct instruction *instruction, u64 address)
{
	site->address = address;
	site->changed_registers |= instruction->effects.written;
	site->changes_memory |= instruction->effects.stores || instruction->flow == FLOW_CALL ||
				instruction->flow == FLOW_UNKNOWN;
	site->last_choice = 0;
}

size_t sites__family_size(const site_vec *sites, size_t first)
{
	size_t count = 1;

	while (first + count < sites->len &&
	       sites->items[first + count].family == sites->items[first].family)
		count++;
	return count;
}

/* Returns NULL for a family that is right. */
static struct error *judge_family(const struct site_finder *finder, const struct site *first,
				  const struct site *end, bool *is_kept)
{
	const struct probe_spec *spec = finder->spec;
	AUTO_FREE char *name = name__readable(first->function, true);
	const char *flaw = NULL;
	bool has_place = false;

	for (const struct site *site = first; site < end; site++) {
		flaw = flaw ?: site->flaw;
		has_place |= !site->is_unplaced;
	}
	*is_kept = !flaw || (has_place && finder->options->inexact);
	if (!flaw)
		return NULL;

	AUTO_FREE char *place = finder->is_glob ?
					xasprintf("%s%s", name, spec->is_return ? "%return" : "") :
					xstrdup(spec->point);

	if (*is_kept)
		return error__new("the hits of '%s' will not be exact: %s", place, flaw);
	return error__new("cannot probe '%s'%s: %s%s", place, has_place ? " exactly" : "", flaw,
			  has_place ? ". --inexact takes what can be had" : "");
}

struct error *sites__settle(struct site_finder *finder, site_vec *sites)
{
	const struct site *end = sites->items + sites->len;
	size_t kept = 0;

	for (struct site *first = sites->items, *next; first < end; first = next) {
		bool is_kept;

		next = first + sites__family_size(sites, first - sites->items);

		struct error *err = judge_family(finder, first, next, &is_kept);

		if (!is_kept &&
		    ((!finder->is_glob && !finder->options->inexact) || (next == end && !kept)))
			return err;
		log__warn_error(error__append(err, "%s", is_kept ? "" : "; left out"));
		for (struct site *site = first; is_kept && site < next; site++) {
			site->flaw = NULL;
			if (!site->is_unplaced)
				sites->items[kept++] = *site;
		}
	}
	sites->len = kept;
	return NULL;
}
