// SPDX-License-Identifier: GPL-2.0-or-later
#include "cache/probe-file.h"

#include <sys/file.h>

#include "cache/directory.h"
#include "cache/lock.h"
#include "io/file.h"

struct cached_probe *probe_file__get(struct probe_file *file, bool is_marker, const char *spec)
{
	vec__for_each(probe, &file->all)
		if (probe->is_marker == is_marker && streq(probe->spec, spec))
			return probe;
	return vec__push(&file->all, { is_marker, .spec = arena__strdup(&file->arena, spec) });
}

void probe_file__parse(struct probe_file *file, char *text)
{
	for (char *line; (line = text__next_line(&text));) {
		if (*line == '#' || *line == '%')
			vec__push(&file->all,
				  { *line == '%',
				    .spec = arena__strdup(&file->arena, text__trim(line + 1)) });
		else if (file->all.len && strchr("pr", *line))
			vec__push(&vec__last(&file->all)->definitions,
				  arena__strdup(&file->arena, line));
	}
}

void probe_file__read(struct probe_file *file, const struct cache *cache, const char *entry)
{
	AUTO_FREE char *text = file__read_text("%s/%s/" CACHE_PROBES, cache->root, entry);

	probe_file__parse(file, text);
}

static void add_line(struct buf *out, const char *lead, const char *text)
{
	buf__field(out, lead, text, "\n");
	buf__putc(out, '\n');
}

void probe_file__format(const struct probe_file *file, struct buf *out)
{
	vec__for_each(probe, &file->all) {
		if (probe->definitions.len)
			add_line(out, probe->is_marker ? "%" : "#", probe->spec);
		vec__for_each(definition, &probe->definitions)
			add_line(out, "", *definition);
	}
}

void probe_file__free(struct probe_file *file)
{
	vec__for_each(probe, &file->all) {
		vec__free(&probe->definitions);
		vec__free(&probe->warnings);
	}
	vec__free(&file->all);
	arena__free(&file->arena);
}

struct error *probe_file__update(const struct cache *cache, const char *entry,
				 void (*change)(struct probe_file *file, void *context),
				 void *context)
{
	AUTO_PROBE_FILE struct probe_file file = {};
	AUTO_BUF struct buf before = {}, after = {};
	AUTO_CLOSE int lock = -1, dir = -1;

	TRY(cache__lock(cache, false, &lock));
	TRY(cache_dir__open(cache, entry, false, &dir));
	flock(dir, LOCK_EX);
	probe_file__read(&file, cache, entry);
	probe_file__format(&file, &before);
	change(&file, context);
	probe_file__format(&file, &after);
	if (streq(buf__string(&before), buf__string(&after)))
		return NULL;
	return cache_dir__put_file(
		dir, CACHE_PROBES,
		(struct file_contents){ cursor__of(after.data, after.len), -1, .mode = 0644 });
}

/* A line is "p:GROUP/EVENT LOCATION ARGUMENTS", or "r" and perhaps a number for "p". */
bool definition__split(const char *line, bool is_uprobe, struct arena *arena,
		       struct definition_parts *parts)
{
	char *rest = arena__strdup(arena, line), *name = text__next_word(&rest) ?: rest,
	     *colon = NULL;

	*parts = (struct definition_parts){ .is_return = *line == 'r' };
	strsep(&name, ":");
	parts->group = strsep(&name, "/");
	parts->event = name;
	/* In the cache a path may hold spaces, so it is found from the offset that ends it. */
	for (char *found = rest; is_uprobe && (found = strstr(found, ":0x")); found++)
		if (strchr(" (", found[3 + strspn(found + 3, "0123456789abcdef")]))
			colon = found;
	if (colon) {
		*colon = '\0';
		parts->path = rest;
		rest = colon + 1;
	}
	parts->location = text__next_word(&rest);
	parts->arguments = rest;
	return name && parts->location && is_uprobe == !!colon;
}
