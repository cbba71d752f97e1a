// SPDX-License-Identifier: GPL-2.0-or-later
#include "probe/definition/generate.h"

#include <ctype.h>
#include <errno.h>

#include "base/text.h"
#include "io/log.h"
#include "probe/arguments/arguments.h"
#include "probe/arguments/tracefs-syntax.h"
#include "probe/definition/cached-probes.h"
#include "probe/definition/entry-arguments.h"
#include "probe/definition/timed-sites.h"
#include "probe/search/site-search.h"
#include "probe/sites/site-check.h"
#include "probe/spec/names.h"
#include "probe/target/module-code.h"

/* Leaves room for "__return" and a number. */
#define STEM_MAX (PROBE_NAME_MAX - 13)

/*
 * A kretprobe misses calls once more than maxactive are in progress, and the default is about 10.
 * Each gets the kernel's maximum, unless there are so many that they must share the memory.
 */
#define MAXACTIVE_MIN 256
#define MAXACTIVE_TOTAL (32 * MAXACTIVE_MAX)

struct builder {
	struct probe_defs *defs;
	struct probe_target *target;
	const struct probe_spec *spec;
	const struct probe_options *options;
};

static const char *default_group(struct arena *arena, const struct probe_target *target)
{
	const char *base = target->kind == BINARY_USER ? path__base(target->path) : NULL;
	int length = 0;

	if (!base)
		return "probe";
	while (isalnum((u8)base[length]) || base[length] == '_')
		length++;
	return arena__printf(arena, "probe_%.*s", min(length, STEM_MAX), base);
}

static void choose_name(const struct builder *builder, const struct site *site,
			struct probe_def *def)
{
	const struct probe_spec *spec = builder->spec;
	AUTO_FREE char *matched = name__readable(site->function, false);
	/* A name that was typed in full is what the user will look for. */
	const char *function =
		spec->function && probe__is_identifier(spec->function) ? spec->function : matched;
	AUTO_BUF struct buf name = {};

	if (spec->event) {
		buf__puts(&name, spec->event);
	} else if (probe__is_identifier(function) &&
		   strlen(function) + 8ULL * spec->is_return <= PROBE_NAME_MAX && !spec->has_line) {
		buf__puts(&name, function);
	} else {
		name__add_identifier(&name, function, STEM_MAX);
	}
	def->name_is_fixed = spec->event ||
			     (spec->function && streq(buf__string(&name), spec->function)) ||
			     (glob__is_pattern(spec->function ?: "") &&
			      streq(buf__string(&name), site->function));
	if (!spec->event && spec->function && spec->line)
		buf__printf(&name, "_L%" PRIu64, spec->line);
	if (spec->is_return && name.len + strlen("__return") <= PROBE_NAME_MAX)
		buf__puts(&name, site->step ? "__entry" : "__return");
	def->wanted_name =
		arena__copy(&builder->defs->arena, name.data, min(name.len, PROBE_NAME_MAX));
}

static const char *describe(const struct builder *builder, const struct site *site)
{
	const struct probe_spec *spec = builder->spec;
	const struct probe_target *target = builder->target;
	AUTO_FREE char *matched = name__readable(site->function, true);
	bool is_vague = spec->function && !streq(matched, spec->function) &&
			starts_with(spec->point, spec->function) &&
			(glob__is_pattern(spec->function) || strchr(matched, '('));
	AUTO_BUF struct buf text = {};

	buf__printf(&text, "on %s%s", is_vague ? matched : "",
		    spec->point + (is_vague ? strlen(spec->function) : 0));
	if (target->kind != BINARY_KERNEL)
		buf__printf(&text, " in %s", target->module ?: target->path);
	vec__for_each(argument, &spec->arguments)
		buf__printf(&text, "%s%s", argument == spec->arguments.items ? " with " : " ",
			    argument->text);
	return arena__copy(&builder->defs->arena, text.data, text.len);
}

static bool is_return_probe(const struct builder *builder, const struct site *site)
{
	return (site->step ? site->step == STEP_RETURN : builder->spec->is_return) &&
	       !site->is_exit;
}

static struct error *add_site(const struct builder *builder, const struct site *site, bool is_glob)
{
	struct arena *arena = &builder->defs->arena;
	const struct probe_spec *spec = builder->spec;
	struct probe_target *target = builder->target;
	AUTO_BUF struct buf location = {};

	TRY(tracefs_syntax__location(target, site, &location));

	struct probe_def def = {
		.is_uprobe = target->kind == BINARY_USER,
		.is_return = is_return_probe(builder, site),
		.is_named = spec->event,
		/* The events of kperf latency are never shown, so any free name will do. */
		.force = builder->options->has_distinct_sites,
		.step = site->step,
		.saves_parameters = site->step && spec->is_return,
		.point = builder->defs->point_count,
		.path = target->kind == BINARY_USER ? arena__strdup(arena, target->access_path) :
						      NULL,
		.location = arena__copy(arena, location.data, location.len),
		.arguments = site->arguments,
		.labels = site->labels,
		.frame = site->frame,
		.is_from_glob = is_glob,
		.may_be_partial = builder->options->inexact,
		.description = describe(builder, site),
		.function = arena__strdup(arena, site->function),
		.refusal_reason = module_code__refusal_reason(target, site->address),
		.group = spec->group ? arena__strdup(arena, spec->group) :
				       default_group(arena, target),
		.spec = builder->defs->spec_count,
		.event_number = builder->defs->event_count,
	};

	choose_name(builder, site, &def);
	vec__push(&builder->defs->all, def);
	return NULL;
}

/* A program knows a plain uprobe by its place in a page, and cannot tell other probes apart. */
static bool is_mistakable(const struct builder *builder, const struct site *site,
			  const struct site *other)
{
	if (builder->target->kind != BINARY_USER || is_return_probe(builder, site))
		return !streq(site->arguments, other->arguments);
	if ((site->address ^ other->address) & PAGE_OFFSET_MASK)
		return false;
	/* The fetch of a global depends on the site's address. */
	return site->address == other->address || !streq(site->arguments, other->arguments) ||
	       strchr(site->arguments, '@');
}

/* Returns the number of the event that sites[@index] can join. */
static u32 choose_event(const struct builder *builder, const struct site *sites, size_t index,
			const u32_vec *events, struct intern_table *kinds)
{
	const struct site *site = &sites[index];
	const char *fields = arguments__signature(site->arguments, &builder->defs->arena);

	for (u32 attempt = 0;; attempt++) {
		AUTO_FREE char *kind = xasprintf(
			"%u %u %d %u %s", attempt, site->step, is_return_probe(builder, site),
			site->step ? timed_sites__placing_order(site) : 0, fields);
		u32 event = intern__add_string(kinds, kind);
		bool fits = true;

		for (size_t i = 0;
		     (builder->options->has_distinct_sites || site->step) && i < index; i++)
			fits &= events->items[i] != event ||
				!is_mistakable(builder, site, &sites[i]);
		if (fits)
			return event;
	}
}

/* The sites of a probe point are one event, or one for each set of fields that they have. */
static struct error *add_point(const struct builder *builder, const struct site *sites,
			       size_t count, bool is_glob)
{
	struct probe_defs *defs = builder->defs;
	AUTO_INTERN struct intern_table signatures = {};
	AUTO_VEC u32_vec events = {};
	AUTO_ERROR struct error *dead = NULL;
	size_t before = defs->all.len;

	for (size_t i = 0; i < count; i++) {
		u32 event = choose_event(builder, sites, i, &events, &signatures);

		vec__push(&events, event);
	}
	defs->point_count++;
	for (u32 event = 0; event < intern__count(&signatures); event++) {
		defs->event_count +=
			!builder->options->merge || builder->options->has_distinct_sites;
		for (size_t i = 0; i < count; i++) {
			struct error *err = events.items[i] == event ?
						    add_site(builder, &sites[i], is_glob) :
						    NULL;

			/* ENXIO means freed code, where no hit is missed. */
			if (err && err->code != ENXIO)
				return err;
			dead = dead ?: take(err);
			error__free(err);
		}
	}
	return defs->all.len == before ? take(dead) : NULL;
}

static struct error *find_sites(struct site_finder *finder, struct arena *arena, site_vec *sites)
{
	TRY(site_search__find(finder, sites));
	TRY(site_check__apply_rejections(finder, sites));

	AUTO_ERROR struct error *err = arguments__resolve(finder, sites, arena);

	if (!err)
		site_check__all(finder, sites);
	else if (finder->spec->is_return && finder->options->keeps_parameters)
		TRY(entry_arguments__resolve(finder, sites, arena));
	else
		return take(err);
	return site_check__apply_rejections(finder, sites);
}

static struct error *add_sites(const struct builder *builder)
{
	AUTO_SITE_FINDER struct site_finder finder =
		site_finder__new(builder->target, builder->spec, builder->options);
	AUTO_VEC site_vec sites = {};
	size_t before = builder->defs->all.len;

	TRY((builder->options->timing.is_on ? timed_sites__find :
					      find_sites)(&finder, &builder->defs->arena, &sites));
	for (size_t first = 0, count; first < sites.len; first += count) {
		count = sites__count_in_point(&sites, first);

		struct error *err = add_point(builder, sites.items + first, count, finder.is_glob);

		if (err && (err->code != ENXIO ||
			    (first + count == sites.len && builder->defs->all.len == before)))
			return err;
		log__warn_error(error__append(err, "; skipped"));
	}
	for (size_t i = before; i < builder->defs->all.len; i++)
		builder->defs->all.items[i].max_active =
			max(MAXACTIVE_TOTAL / (builder->defs->all.len - before), MAXACTIVE_MIN);
	return NULL;
}

/* A function that the core kernel lacks may be in a module that is loaded. */
static struct error *add_from_modules(const struct builder *builder, struct error *not_found)
{
	AUTO_ERROR struct error *original = not_found;
	AUTO_PATTERN struct name_pattern pattern = {};
	AUTO_INTERN struct intern_table modules = {};

	name_pattern__init(&pattern, builder->spec->function);
	pattern.mode = glob__is_pattern(pattern.typed) ? NAME_GLOB : NAME_FULL;
	vec__for_each(symbol, &probe_target__kallsyms(builder->target)->symbols)
		if (symbol->qualifier && symbol->is_code && !streq(symbol->qualifier, "bpf") &&
		    !starts_with(symbol->qualifier, "__builtin__") &&
		    name_pattern__match(&pattern, symbol->name) == MATCH_ENTRY)
			intern__add_string(&modules, symbol->qualifier);
	for (u32 i = 0; i < intern__count(&modules); i++) {
		AUTO_PROBE_TARGET struct probe_target module = {};
		struct builder inner = *builder;

		inner.target = &module;
		TRY(probe_target__open(&module,
				       &(struct probe_scope){ .module = intern__get(&modules, i),
							      .root = builder->target->paths.root },
				       builder->target->paths.cache));
		TRY(add_sites(&inner));
	}
	return intern__count(&modules) ? NULL : take(original);
}

static struct error *resolve(struct probe_defs *defs, struct probe_target *target,
			     const struct probe_spec *spec, const struct probe_options *options)
{
	struct builder builder = { defs, target, spec, options };

	defs->event_count++;

	struct error *err = add_sites(&builder);

	if (err && err->code == ENOENT && target->kind == BINARY_KERNEL && !target->path &&
	    spec->function)
		return add_from_modules(&builder, err);
	return err;
}

struct error *probe_defs__generate(struct probe_defs *defs, struct probe_target *target,
				   const struct probe_spec *spec,
				   const struct probe_options *options)
{
	size_t first = defs->all.len;

	if (spec->cached_name)
		return cached_probes__add_named(defs, target, spec);

	AUTO_ERROR struct error *err = resolve(defs, target, spec, options);

	/* Without debug information, fall back on a definition in the probe cache. */
	if (err && (defs->all.len > first || options->timing.is_on || target->debug.info ||
		    failed(cached_probes__add_by_spec(defs, target, spec))))
		return take(err);
	return NULL;
}
