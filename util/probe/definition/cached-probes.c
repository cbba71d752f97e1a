// SPDX-License-Identifier: GPL-2.0-or-later
#include "probe/definition/cached-probes.h"

#include <errno.h>

#include "base/pattern.h"
#include "base/suggest.h"
#include "binary/store.h"
#include "cache/list.h"
#include "cache/sdt-probes.h"
#include "cache/variants.h"
#include "io/log.h"
#include "probe/arguments/arguments.h"
#include "probe/arguments/marker-arguments.h"
#include "probe/sites/site-check.h"

#define X86_NOP 0x90

static bool split(const char *line, struct arena *arena, struct definition_parts *parts)
{
	return definition__split(line, true, arena, parts) ||
	       definition__split(line, false, arena, parts);
}

static bool matches_filter(const struct cached_probe *probe, const char *filter,
			   struct suggestions *near)
{
	AUTO_ARENA struct arena arena = {};
	struct definition_parts parts;

	if (!probe->definitions.len || !split(probe->definitions.items[0], &arena, &parts))
		return false;

	const char *name = arena__printf(&arena, "%s:%s", parts.group, parts.event);

	if (near)
		suggestions__consider(near, name);
	/* A marker may be named without the "sdt_" of its group. */
	return pattern__matches(filter, name, parts.event) ||
	       (probe->is_marker && starts_with(name, "sdt_") &&
		pattern__matches(filter, name + 4, NULL));
}

static struct error *add_arguments(struct probe_target *target, const struct probe_spec *spec,
				   const struct cached_probe *probe, const char *own,
				   struct arena *arena, struct fields *fields)
{
	if (probe->is_marker)
		return marker_arguments__resolve(target, spec, own, arena, fields);
	buf__printf(&fields->text, "%s%s", *own ? " " : "", own);
	for (size_t i = 0; spec->cached_name && i < spec->arguments.len; i++) {
		if (!spec->arguments.items[i].is_raw)
			return error__new(
				"%s brings its own arguments, and takes only raw ones besides, such as $comm",
				spec->point);
		buf__printf(&fields->text, " %s", spec->arguments.items[i].text);
	}
	return NULL;
}

/* In code that kperf cannot decode, an SDT marker is still recognised by its nop. */
static struct error *check_site(struct probe_target *target, const struct cached_probe *probe,
				const char *location)
{
	TRY(probe->is_marker ? NULL : code__check_decoder());

	u64 offset = strtoull(location, NULL, 16);
	AUTO_ERROR struct error *err = target->arch ? site_check__offset(target, offset) : NULL;
	struct cursor code = cursor__slice(target->binary->bytes, offset, 1);

	if (!err || (err->code == ENODATA && (!probe->is_marker || !arch__is_x86(target->arch) ||
					      cursor__u8(&code) == X86_NOP)))
		return NULL;
	return error__new("cannot probe '%s': offset %#" PRIx64 " of %s %s", probe->spec, offset,
			  target->title, err->message);
}

static struct error *add_probe(struct probe_defs *defs, struct probe_target *target,
			       const struct probe_spec *spec, const struct cached_probe *probe)
{
	struct arena *arena = &defs->arena;
	AUTO_INTERN struct intern_table events = {};
	bool is_uprobe = target->kind == BINARY_USER;
	struct definition_parts parts;

	vec__for_each(complaint, &probe->warnings)
		log__warn("%s", *complaint);
	vec__for_each(line, &probe->definitions) {
		if (!definition__split(*line, is_uprobe, arena, &parts) ||
		    !probe__is_identifier(parts.group) || !probe__is_identifier(parts.event))
			return error__new("the probe cache of %s is damaged: '%s' is no definition",
					  target->title, *line);

		TRY(is_uprobe ? check_site(target, probe, parts.location) : NULL);

		GUARD(fields__free) struct fields fields = {};

		TRY(add_arguments(target, spec, probe, parts.arguments, arena, &fields));

		/* The sites of a marker are one event, as far as their arguments allow. */
		u32 event = intern__add_string(
			&events, probe->is_marker ?
					 arguments__signature(buf__string(&fields.text), arena) :
					 parts.event);

		vec__push(&defs->all,
			  {
				  .is_uprobe = is_uprobe,
				  .is_return = parts.is_return,
				  .path = is_uprobe ? arena__strdup(arena, target->access_path) :
						      NULL,
				  .location = parts.location,
				  .arguments = arena__strdup(arena, buf__string(&fields.text)),
				  .labels = arena__strdup(arena, buf__string(&fields.labels)),
				  .description = arena__printf(
					  arena, "on %s%s%s%s", probe->is_marker ? "%" : "",
					  probe->is_marker ? parts.event : probe->spec,
					  target->kind == BINARY_KERNEL ? "" : " in ",
					  target->kind == BINARY_KERNEL ? "" :
					  target->module		?:
									  target->path),
				  .function = parts.event,
				  .group = spec->group && !glob__is_pattern(spec->group) ?
						   arena__strdup(arena, spec->group) :
						   parts.group,
				  .wanted_name = spec->event ? arena__strdup(arena, spec->event) :
							       parts.event,
				  .name_is_fixed = true,
				  .spec = defs->spec_count,
				  .event_number = defs->event_count + 1 + event,
			  });
	}
	defs->event_count += intern__count(&events);
	return NULL;
}

/* The file as it is on disk, or NULL: reading its DWARF has patched the target's own mapping. */
static struct elf_file *reopen(const struct probe_target *target)
{
	struct elf_file *file = NULL;

	if (target->binary && target->kind != BINARY_KERNEL)
		error__free(elf_file__open(target->binary->path, &file));
	return file;
}

/* The caller frees it. */
static char *entry_of(const struct probe_target *target)
{
	AUTO_ELF struct elf_file *file = reopen(target);

	return variants__find(target->paths.cache, target->path ?: target->title, &target->id,
			      &(struct known_binary){ .file = file });
}

static void read_cached(const struct probe_target *target, struct probe_file *probes)
{
	AUTO_FREE char *entry = entry_of(target);

	if (entry)
		probe_file__read(probes, target->paths.cache, entry);
}

struct error *cached_probes__add_named(struct probe_defs *defs, struct probe_target *target,
				       const struct probe_spec *spec)
{
	AUTO_PROBE_FILE struct probe_file markers = {}, cached = {};
	struct suggestions near = { .typed = spec->cached_name };
	size_t before = defs->all.len;
	struct error *err = NULL;

	/* Markers are read from the file, where what a probe cannot fetch can still be seen. */
	if (target->kind == BINARY_USER)
		sdt_probes__read(target->binary, target->path, &markers);
	read_cached(target, &cached);
	vec__for_each(probe, &markers.all)
		if (!err && matches_filter(probe, spec->cached_name, &near))
			err = add_probe(defs, target, spec, probe);
	vec__for_each(probe, &cached.all)
		if (!err && !probe->is_marker && matches_filter(probe, spec->cached_name, &near))
			err = add_probe(defs, target, spec, probe);
	if (err || defs->all.len > before)
		return suggestions__offer(&near, "", NULL) ?: err;
	return suggestions__offer(
		&near, "%",
		error__coded(ENOENT, "no SDT marker or cached probe '%s' in %s%s",
			     spec->cached_name, target->title,
			     markers.all.len || cached.all.len ? "" : ", which has none"));
}

/* The spec with single spaces, which is its key in the probe cache. */
static char *normalized_spec(const struct probe_spec *spec)
{
	struct buf text = {};

	buf__printf(&text, "%s%s%s%s%s", spec->group ?: "", spec->group ? ":" : "",
		    spec->event ?: "", spec->event ? "=" : "", spec->point);
	vec__for_each(argument, &spec->arguments)
		buf__printf(&text, " %s", argument->text);
	return buf__detach(&text);
}

struct error *cached_probes__add_by_spec(struct probe_defs *defs, struct probe_target *target,
					 const struct probe_spec *spec)
{
	AUTO_PROBE_FILE struct probe_file cached = {};
	AUTO_FREE char *text = normalized_spec(spec);

	read_cached(target, &cached);

	const struct cached_probe *probe = probe_file__get(&cached, false, text);

	return probe->definitions.len ? add_probe(defs, target, spec, probe) :
					error__coded(ENOENT, "'%s' is not cached", text);
}

void cached_probes__find_binaries(const struct cache *cache, const struct probe_spec *spec,
				  struct arena *arena, string_vec *paths)
{
	AUTO_CACHE_LIST struct cache_list list = {};

	error__free(cache_list__read(&list, cache));
	vec__for_each(item, &list.items) {
		AUTO_PROBE_FILE struct probe_file probes = {};
		AUTO_ELF struct elf_file *file = NULL;
		struct build_id id;
		bool has_it = false;

		if (item->origin && *item->origin == '/')
			probe_file__read(&probes, cache, item->name);
		vec__for_each(probe, &probes.all)
			has_it |= matches_filter(probe, spec->cached_name, NULL);
		if (has_it && build_id__parse(item->id, &id) &&
		    !failed(elf_file__open(item->origin, &file)) &&
		    build_id__matches(&id, &file->build_id))
			vec__push(paths, arena__strdup(arena, item->origin));
	}
}

struct addition {
	const char *spec;
	string_vec lines;
};

static void replace_probe(struct probe_file *file, void *context)
{
	const struct addition *addition = context;
	struct cached_probe *probe = probe_file__get(file, false, addition->spec);

	probe->definitions.len = 0;
	vec__for_each(line, &addition->lines)
		vec__push(&probe->definitions, *line);
}

static struct error *store_target(struct probe_target *target)
{
	AUTO_ELF struct elf_file *file = reopen(target);

	if (!target->id.size)
		return error__new("%s has no build-id, so its probes cannot be cached",
				  target->title);
	if (target->path && target->binary)
		return cache__store_elf(&target->paths, target->path, file ?: target->binary,
					(struct store_options){});
	if (target->kind == BINARY_KERNEL)
		return cache__store_kallsyms(target->paths.cache, &target->id);
	return error__new("caching a probe of %s needs the module's file; give its path to -m",
			  target->title);
}

struct error *cached_probes__store(struct probe_target *target, const struct probe_spec *spec,
				   const struct probe_defs *defs, size_t first)
{
	AUTO_ARENA struct arena arena = {};
	AUTO_FREE char *text = normalized_spec(spec);
	struct addition addition = { .spec = text };
	u32 number = 0;

	TRY(store_target(target));

	AUTO_FREE char *entry = entry_of(target);

	if (!entry)
		return error__new(
			"cannot cache %s, whose addresses the kernel hides from you. Run as root.",
			target->title);
	if (spec->cached_name)
		return NULL;
	for (const struct probe_def *def = defs->all.items + first; def <= vec__last(&defs->all);
	     def++) {
		number +=
			def > defs->all.items + first && def->event_number != def[-1].event_number;

		const char *event = number ? arena__printf(&arena, "%.*s_%u", PROBE_NAME_MAX - 6,
							   def->wanted_name, number) :
					     def->wanted_name;
		AUTO_FREE char *line =
			probe_def__command(def, def->group, event, def->path ? target->path : NULL);

		vec__push(&addition.lines, arena__strdup(&arena, line));
	}

	struct error *err =
		probe_file__update(target->paths.cache, entry, replace_probe, &addition);

	vec__free(&addition.lines);
	return err;
}

static bool is_chosen(const struct cache_item *item, const struct probe_target *only)
{
	if (!only || !item->origin)
		return item->origin;
	return streq(item->id, build_id__hex(&only->id)) &&
	       !variants__conflict(only->paths.cache, item->name, &only->id,
				   &(struct known_binary){ .file = only->binary });
}

struct error *cached_probes__list(const struct cache *cache, const char *filter,
				  const struct probe_target *only, struct buf *out)
{
	AUTO_CACHE_LIST struct cache_list list = {};

	TRY(pattern__check(filter));
	TRY(cache_list__read(&list, cache));
	vec__for_each(item, &list.items) {
		AUTO_PROBE_FILE struct probe_file probes = {};
		size_t start = out->len;

		if (is_chosen(item, only))
			probe_file__read(&probes, cache, item->name);
		vec__for_each(probe, &probes.all) {
			if (!matches_filter(probe, filter, NULL))
				continue;
			if (out->len == start) {
				buf__text(out, item->origin);
				buf__printf(out, " (%s):\n", item->id);
			}
			buf__text(out, probe->spec);
			buf__putc(out, '\n');
		}
	}
	return NULL;
}

struct removal {
	const char *filter;
	size_t count;
};

static void drop_probes(struct probe_file *file, void *context)
{
	struct removal *removal = context;

	vec__for_each(probe, &file->all) {
		if (probe->is_marker || !(matches_filter(probe, removal->filter, NULL) ||
					  streq(probe->spec, removal->filter)))
			continue;
		log__info("Removed cached event: %s", probe->spec);
		probe->definitions.len = 0;
		removal->count++;
	}
}

struct error *cached_probes__drop(const struct cache *cache, const char *filter,
				  const struct probe_target *only)
{
	AUTO_CACHE_LIST struct cache_list list = {};
	struct removal removal = { .filter = filter };

	TRY(cache_list__read(&list, cache));
	vec__for_each(item, &list.items) {
		AUTO_FREE char *path = xasprintf("%s/%s/" CACHE_PROBES, cache->root, item->name);

		if (is_chosen(item, only) && file__exists(path))
			TRY(probe_file__update(cache, item->name, drop_probes, &removal));
	}
	if (!removal.count && !glob__is_pattern(filter))
		return error__new(
			"no cached probe is called '%s'; 'kperf probe --cache --list' lists them. A marker goes only with its binary's entry.",
			filter);
	return NULL;
}
