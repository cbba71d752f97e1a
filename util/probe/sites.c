// SPDX-License-Identifier: GPL-2.0-or-later
#include "probe/sites.h"

#include "base/hashmap.h"
#include "base/log.h"
#include "elf/go.h"
#include "probe/entries.h"
#include "probe/statements.h"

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

/* Symbols tell entries from pieces and resolvers, so debug information only fills in for them. */
static bool lacks_symbol(const struct function_match *match, const struct probe_target *target,
			 const struct instance *instance)
{
	vec__for_each(site, &match->symbols)
		if (site->address == instance->entry)
			return false;

	const struct raw_symbol *symbol = probe_target__function_at(target, instance->entry);

	return !symbol || (!match->symbols.len && !name__is_piece(symbol->name) &&
			   symbol->type != STT_GNU_IFUNC);
}

/* Returns how many inlined copies were left out. */
static size_t add_instances(const struct function_match *match, struct probe_target *target,
			    bool inlines, site_vec *sites)
{
	const struct name_index *index = &target->debug.index;
	size_t left_out = 0;

	vec__for_each(function, &match->functions) {
		function__for_each_instance(instance, index, *function) {
			if (instance->is_piece ||
			    (!instance->is_inlined && !lacks_symbol(match, target, instance)))
				continue;
			if (instance->is_inlined && !inlines)
				left_out++;
			else
				vec__push(sites,
					  { instance->entry, index->names + (*function)->name,
					    .instance = instance });
		}
	}
	return left_out;
}

/* Aliases and versions at one address are one entry. */
static void drop_repeats(const struct probe_target *target, site_vec *sites)
{
	AUTO_HASHMAP struct hashmap seen = {};
	size_t kept = 0;

	vec__for_each(site, sites) {
		if (!hashmap__get(&seen, site->address) ||
		    (target->is_live && target->kallsyms.hidden))
			sites->items[kept++] = *site;
		hashmap__set(&seen, site->address, true);
	}
	sites->len = kept;
}

static struct error *apply_offset(const struct probe_target *target, u64 offset, struct site *site)
{
	const struct raw_symbol *symbol =
		site->symbol ?: probe_target__function_at(target, site->address);

	if (!symbol || symbol->address != site->address)
		return error__new("an offset needs a symbol, and '%s' has none in %s",
				  site->function, target->title);

	u64 size = probe_target__size_of(target, symbol);
	if (size && offset >= size)
		return error__new("offset %" PRIu64 " is past the end of '%s', which is %" PRIu64
				  " bytes long",
				  offset, symbol->name, size);
	*site = (struct site){ site->address + offset, site->function, symbol, .offset = offset };
	return entries__check_boundary(target, site);
}

static struct error *only_inlined(const struct probe_spec *spec, size_t copies, const char *piece)
{
	if (!copies)
		return error__new(
			"'%s' has no entry of its own; probe '%s' for the part of it that was not inlined",
			spec->function, piece ?: spec->function);
	return error__new("'%s' exists only as %zu inlined cop%s, %s", spec->function, copies,
			  copies == 1 ? "y" : "ies",
			  spec->is_return ? "and inlined code has no return to probe" :
			  spec->offset	  ? "so an offset has nothing to start from" :
					    "which --no-inlines leaves out");
}

static struct error *find_entries(struct probe_target *target, const struct probe_spec *spec,
				  const struct probe_options *options, site_vec *sites)
{
	AUTO_MATCH struct function_match match = {};

	TRY(function_match__find(&match, target, spec));
	vec__for_each(site, &match.symbols)
		vec__push(sites, *site);

	size_t left_out = add_instances(
		&match, target, options->inlines && !spec->is_return && !spec->offset, sites);

	if (!sites->len)
		return only_inlined(spec, left_out, match.piece);
	vec__for_each(function, &match.functions)
		if (options->inlines && !spec->is_return && !spec->offset &&
		    sites->len <= options->max_probes)
			statements__add_copied_entries(target, *function, sites);
	if (left_out && spec->is_return && options->inlines)
		log__warn("'%s' is also inlined in %zu place%s, where it has no return to probe",
			  spec->function, left_out, plural(left_out));
	if (spec->offset) {
		vec__for_each(site, sites)
			TRY(apply_offset(target, spec->offset, site));
		return NULL;
	}
	/* The search for forwarders is quadratic, and pointless for a list that will be refused. */
	if (sites->len / 4 <= options->max_probes)
		entries__drop_forwarders(target, sites);
	TRY(entries__expand_ifuncs(target, sites));
	drop_repeats(target, sites);
	return NULL;
}

struct error *sites__find(struct probe_target *target, const struct probe_spec *spec,
			  const struct probe_options *options, site_vec *sites)
{
	if (spec->pattern || (spec->has_line && (spec->line || !spec->function)))
		TRY(statements__find(target, spec, options, sites));
	else
		TRY(find_entries(target, spec, options, sites));
	drop_repeats(target, sites);
	if (sites->len > options->max_probes)
		return error__new("'%s' has %s%zu places to probe, more than the limit of %" PRIu64
				  "; raise it with --max-probes",
				  spec->point, sites->items->is_statement ? "at least " : "",
				  sites->len, options->max_probes);
	if (target->kind != BINARY_USER)
		return NULL;
	if (!go__built(target->binary)) {
		entries__warn_of_loops(target, sites);
		return NULL;
	}
	if (spec->is_return)
		return entries__use_go_exits(target, sites);
	entries__skip_go_stack_checks(target, sites);
	return NULL;
}
