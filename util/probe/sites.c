// SPDX-License-Identifier: GPL-2.0-or-later
#include "probe/sites.h"

#include <errno.h>

#include "base/hashmap.h"
#include "base/suggest.h"
#include "base/text.h"
#include "probe/names.h"

struct finder {
	struct probe_target *target;
	const struct probe_spec *spec;
	struct name_pattern pattern;
	site_vec *sites;
	const char *piece, *variable; /* names that matched but are no entries */
};

static void match_symbols(struct finder *finder)
{
	vec__for_each(symbol, &finder->target->symbols) {
		enum name_match match = name_pattern__match(&finder->pattern, symbol->name);

		if (!match || (symbol->type == STT_NOTYPE && finder->pattern.reading == READ_GLOB))
			continue;
		if (!symbol->is_code)
			finder->variable = symbol->name;
		else if (match == MATCH_PIECE)
			finder->piece = symbol->name;
		else
			vec__push(finder->sites,
				  { symbol->address, symbol->name, .symbol = symbol });
	}
}

static struct error *not_found(const struct finder *finder)
{
	const char *name = finder->spec->function, *title = finder->target->title;
	struct suggestions near = { .typed = name };

	if (finder->piece)
		return error__new(
			"'%s' has no entry of its own in %s; probe '%s' for the part of it that was "
			"not inlined",
			name, title, finder->piece);
	if (finder->variable && finder->pattern.reading != READ_GLOB)
		return error__new("'%s' is a variable in %s, not a function", name, title);
	vec__for_each(symbol, &finder->target->symbols) {
		if (!symbol->is_code || starts_with(symbol->name, "__pfx_"))
			continue;

		AUTO_FREE char *readable = name__readable(symbol->name, finder->pattern.parameters);

		suggestions__consider(&near, readable);
	}
	return suggestions__offer(&near, "",
				  error__coded(ENOENT, "no function '%s' in %s", name, title));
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

static struct error *apply_offset(const struct finder *finder, struct site *site)
{
	const struct probe_target *target = finder->target;
	const struct raw_symbol *symbol = site->symbol;
	u64 size = symbol->size;

	for (const struct raw_symbol *next = symbol; !size && next != vec__last(&target->symbols);)
		size = (++next)->address - symbol->address;
	if (size && finder->spec->offset >= size)
		return error__new("offset %" PRIu64 " is past the end of '%s', which is %" PRIu64
				  " bytes long",
				  finder->spec->offset, symbol->name, size);
	site->offset = finder->spec->offset;
	site->address += site->offset;
	return NULL;
}

struct error *sites__find(struct probe_target *target, const struct probe_spec *spec,
			  const struct probe_options *options, site_vec *sites)
{
	struct finder finder = { target, spec, .sites = sites };

	if (spec->has_line || spec->pattern || spec->file)
		return error__new("'%s' needs debug information", spec->point);
	name_pattern__init(&finder.pattern, spec->function);
	for (enum reading reading = 0; reading < READING_COUNT && !sites->len && !finder.piece;
	     reading++) {
		if (reading == READ_GLOB && !glob__is_pattern(spec->function))
			break;
		finder.pattern.reading = reading;
		match_symbols(&finder);
	}

	struct error *err = sites->len ? NULL : not_found(&finder);

	name_pattern__free(&finder.pattern);
	TRY(err);
	drop_repeats(target, sites);
	if (sites->len > options->max_probes)
		return error__new("'%s' has %zu places to probe, more than the limit of %" PRIu64
				  "; raise it "
				  "with --max-probes",
				  spec->point, sites->len, options->max_probes);
	vec__for_each(site, sites)
		TRY(spec->offset ? apply_offset(&finder, site) : NULL);
	return NULL;
}
