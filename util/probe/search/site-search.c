// SPDX-License-Identifier: GPL-2.0-or-later
#include "probe/search/site-search.h"

#include "base/hashmap.h"
#include "probe/search/address.h"
#include "probe/search/entries.h"
#include "probe/search/function-match.h"
#include "probe/search/function-sites.h"
#include "probe/search/line-spec.h"
#include "probe/search/returns.h"
#include "probe/search/timed-returns.h"
#include "probe/sites/shared-code.h"
#include "probe/sites/site-check.h"
#include "probe/target/patch-area.h"

/* Only symbols tell entries from split parts and IFUNC resolvers, so DWARF is just the fallback. */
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
					    .instance = instance, .source = *function });
		}
	}
	return left_out;
}

/* Aliases and versions at one address are one entry, but two inlined calls there are two. */
static void drop_repeats(const struct probe_target *target, site_vec *sites)
{
	AUTO_HASHMAP struct hashmap seen = {};
	size_t kept = 0;

	vec__for_each(site, sites) {
		bool is_inlined = site->instance && site->instance->is_inlined;
		const struct site *earlier = hashmap__get_pointer(&seen, site->address);

		if (earlier && (!is_inlined || earlier->source == site->source) &&
		    !(target->is_live && target->kallsyms.hidden))
			continue;
		sites->items[kept++] = *site;
		if (!is_inlined)
			hashmap__set_pointer(&seen, site->address, &sites->items[kept - 1]);
	}
	sites->len = kept;
}

static void find_sources(const struct function_match *match, const struct probe_target *target,
			 site_vec *sites)
{
	const struct name_index *index = &target->debug.index;
	AUTO_HASHMAP struct hashmap by_entry = {};

	vec__for_each(function, &match->functions)
		function__for_each_instance(instance, index, *function) {
			u64 start = instance->is_inlined ?
					    0 :
					    patch_area__start(target, instance->entry);

			if (!instance->is_inlined && !hashmap__get(&by_entry, start))
				hashmap__set_pointer(&by_entry, start, (void *)*function);
		}
	vec__for_each(site, sites)
		site->source = hashmap__get_pointer(&by_entry, site->address);
}

/* Without debug information, a clone is taken to be of the first function of its name. */
static u64 count_same_name(const struct probe_target *target, const site_vec *sites,
			   const struct site *site)
{
	size_t stem = name__stem_length(site->function);
	u64 count = 0;

	if (target->kind != BINARY_USER)
		return site - sites->items;
	for (const struct site *other = sites->items; other < site; other++)
		count += streq(other->function, site->function) ||
			 (site->function[stem] != '.' &&
			  strncmp(other->function, site->function, stem) == 0 &&
			  strchr("@", other->function[stem]));
	return count;
}

static int compare_by_point(const void *left, const void *right)
{
	const struct site *a = left, *b = right;

	return compare(a->point_id, b->point_id)       ?:
		       compare(!a->symbol, !b->symbol) ?:
		       compare(a->address, b->address) ?:
							 compare(a->instance, b->instance);
}

static struct error *apply_offset(struct site_finder *finder, struct site *site)
{
	struct probe_target *target = finder->target;
	u64 offset = finder->spec->offset;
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
	if (target->kind != BINARY_USER && target->arch && target->arch->machine == EM_AARCH64 &&
	    offset % 4)
		return error__new("%s+%" PRIu64
				  " is not the start of an instruction; on arm64 each has 4 bytes",
				  symbol->name, offset);
	*site = (struct site){
		site->address + offset,	   site->function, symbol, offset, .is_fixed = true,
		.point_id = site->point_id
	};
	site_check__find_host(finder, site);
	if (target->kind != BINARY_USER)
		return NULL;

	AUTO_ERROR struct error *err = site_check__address(&finder->graphs.code, site->address);

	return err ? error__new("%s+%" PRIu64 " %s", site->function, offset, err->message) : NULL;
}

static struct error *only_inlined(const struct probe_spec *spec, size_t copies, const char *piece)
{
	if (!copies)
		return error__new(
			"'%s' has no entry of its own; probe '%s' for the part of it that was not inlined",
			spec->function, piece ?: spec->function);
	return error__new("'%s' exists only as %zu inlined cop%s, %s", spec->function, copies,
			  copies == 1 ? "y" : "ies",
			  spec->offset ? "so an offset has nothing to start from" :
					 "which --no-inlines leaves out");
}

static struct error *check_count(const struct site_finder *finder, const site_vec *sites,
				 bool are_all)
{
	if (sites->len <= finder->options->max_probes)
		return NULL;
	return error__new("'%s' has %s%zu places to probe, more than the limit of %" PRIu64
			  "; raise it with --max-probes",
			  finder->spec->point, are_all ? "" : "at least ", sites->len,
			  finder->options->max_probes);
}

/* One site for each copy of each function, at the entry that its symbol or DWARF gives. */
static struct error *find_copies(struct site_finder *finder, site_vec *copies)
{
	struct probe_target *target = finder->target;
	const struct probe_spec *spec = finder->spec;
	AUTO_MATCH struct function_match match = {};

	TRY(function_match__find(&match, target, spec));
	finder->is_glob = match.pattern.mode == NAME_GLOB;
	vec__for_each(site, &match.symbols)
		vec__push(copies, *site);
	find_sources(&match, target, copies);

	size_t left_out =
		add_instances(&match, target, finder->options->inlines && !spec->offset, copies);

	if (!copies->len)
		return only_inlined(spec, left_out, match.piece);
	/* The search for forwarders is quadratic, and pointless for a list that will be refused. */
	if (!spec->offset && copies->len / 4 <= finder->options->max_probes) {
		entries__add_thunks(finder, copies);
		entries__drop_outer_variants(finder, copies);
		entries__drop_forwarders(finder, copies);
	}
	drop_repeats(target, copies);
	TRY(check_count(finder, copies, true));
	vec__for_each(copy, copies)
		copy->point_id = site_finder__point_id(
			finder, copy, copy->source ? 0 : count_same_name(target, copies, copy), 0);
	if (!spec->offset)
		entries__expand_ifuncs(finder, copies);
	vec__sort(copies, compare_by_point);
	return NULL;
}

static void check_copies(struct site_finder *finder, struct site *copies, size_t count)
{
	struct probe_target *target = finder->target;
	AUTO_HASHMAP struct hashmap units = {};

	for (struct site *copy = copies; copy < copies + count; copy++) {
		if (copy->instance || (copy->source && target->kind != BINARY_KERNEL))
			site__scope(target, copy);
		site_check__find_host(finder, copy);
		if (target->kind == BINARY_KERNEL ||
		    (copy->instance && hashmap__get(&units, copy->instance->unit)))
			continue;
		if (copy->instance)
			hashmap__set(&units, copy->instance->unit, true);
		copy->reject_reason = copy->reject_reason ?: shared_code__check_icf(finder, copy);
	}
	if (copies->source && finder->options->inlines)
		copies->reject_reason =
			copies->reject_reason ?: shared_code__check_dropped(finder, copies->source);
}

static void refuse_inlined_returns(struct site *copies, size_t count)
{
	for (struct site *copy = copies; copy < copies + count; copy++) {
		if (!copy->instance || !copy->instance->is_inlined)
			continue;
		copy->reject_reason =
			"it is inlined, and inlined code in the kernel has no return to probe; --no-inlines leaves those copies out";
		copy->is_unplaced = true;
	}
}

static void place_point(struct site_finder *finder, struct site *copies, size_t count,
			site_vec *sites)
{
	bool is_return = finder->spec->is_return, is_program = finder->target->kind == BINARY_USER;
	AUTO_VEC site_vec placed = {};
	size_t before = sites->len;
	const char *reason = NULL;

	check_copies(finder, copies, count);
	if (is_return && !is_program)
		refuse_inlined_returns(copies, count);
	for (size_t i = 0; i < count; i++)
		reason = reason ?: copies[i].reject_reason;
	function_sites__find(finder, copies, count, is_return && is_program ? &placed : sites);
	if (placed.len && finder->options->timing.is_on)
		timed_returns__place(finder, placed.items, placed.len, sites);
	else if (placed.len)
		returns__place(finder, placed.items, placed.len, sites);
	if (sites->len == before) {
		vec__push(sites, *copies)->is_unplaced = true;
		reason = reason ?:
				 is_return && is_program ?
				 "it never returns" :
				 "the compiler has left no instruction of it";
	}
	sites->items[before].reject_reason = reason ?: sites->items[before].reject_reason;
}

static struct error *find_entries(struct site_finder *finder, site_vec *sites)
{
	AUTO_VEC site_vec copies = {};

	TRY(address__is_in_spec(finder->spec) ? address__find(finder, &copies) :
						find_copies(finder, &copies));
	vec__for_each(copy, &copies)
		TRY(finder->spec->offset ? apply_offset(finder, copy) : NULL);
	for (size_t first = 0, count; first < copies.len; first += count) {
		count = copies.items->is_fixed ? 1 : sites__count_in_point(&copies, first);
		if (copies.items->is_fixed)
			vec__push(sites, copies.items[first]);
		else
			place_point(finder, copies.items + first, count, sites);
	}
	/* A function's return instructions do not count towards --max-probes. */
	return finder->spec->is_return ? NULL : check_count(finder, sites, true);
}

struct error *site_search__find(struct site_finder *finder, site_vec *sites)
{
	const struct probe_spec *spec = finder->spec;

	/* Where there is code, both the choice of the sites and their checks rest on it. */
	TRY(finder->target->binary ? code__check_decoder() : NULL);
	if (!spec->pattern && !(spec->has_line && (spec->line || !spec->function)))
		return find_entries(finder, sites);
	TRY(line_spec__find_sites(finder, sites));
	vec__sort(sites, compare_by_point);
	return check_count(finder, sites, false);
}
