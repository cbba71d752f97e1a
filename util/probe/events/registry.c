// SPDX-License-Identifier: GPL-2.0-or-later
#include "probe/events/registry.h"

#include <errno.h>

#include <unistd.h>

#include "base/hashmap.h"
#include "cache/probe-file.h"
#include "elf/module.h"
#include "io/file.h"
#include "sys/namespace.h"

#define LINKS REGISTRY_DIR "/paths"

static const char *real_path(struct arena *arena, const char *tracefs_path)
{
	AUTO_FREE char *target =
		starts_with(tracefs_path, LINKS "/") ? file__read_link(tracefs_path) : NULL;

	return target ? arena__strdup(arena, target) : tracefs_path;
}

static void add_line(struct registry *registry, const char *line, bool is_uprobe)
{
	struct arena *arena = &registry->arena;
	struct definition_parts parts;

	if (definition__split(line, is_uprobe, arena, &parts))
		vec__push(&registry->probes,
			  { is_uprobe, parts.is_return, parts.group, parts.event,
			    arena__printf(arena, "%s:%s", parts.group, parts.event),
			    is_uprobe ? real_path(arena, parts.path) : NULL, parts.location,
			    parts.arguments, line });
}

struct error *registry__open(struct registry *registry)
{
	TRY(tracefs__open(&registry->tracefs));
	for (int is_uprobe = 0; is_uprobe < 2; is_uprobe++) {
		const char *file = registry__file(is_uprobe);
		AUTO_BUF struct buf text = {};
		struct error *err = file__read(
			arena__printf(&registry->arena, "%s/%s", registry->tracefs.root, file),
			&text);

		if (err && err->code == EACCES)
			return error__append(err, ". Run as root.");
		/* Lockdown closes kprobe_events, and whoever adds a probe is told so. */
		error__free(err);
		for (char *rest = arena__copy(&registry->arena, text.data, text.len), *line;
		     (line = text__next_line(&rest));)
			add_line(registry, line, is_uprobe);
	}
	return NULL;
}

/* The file may be gone by now, and its probes must still be found. */
static char *identify(const char *executable, const char *module, int namespace_pid)
{
	AUTO_FREE char *found =
		executable && !file__exists(executable) ? file__find_program(executable) : NULL;
	AUTO_ELF struct elf_file *file = NULL;
	const char *name;

	AUTO_LOCATED struct located_file names = {};

	if (executable &&
	    failed(namespace__locate(namespace_pid, found && !namespace_pid ? found : executable,
				     true, &names)))
		return xstrdup(executable);
	if (executable)
		return take(names.outer);
	if (!failed(elf_file__open(module, &file)) && !failed(module__read_name(file, &name)))
		return xstrdup(name);
	return module__name_from_path(module);
}

void registry__filter(struct registry *registry, const char *executable, const char *module,
		      int namespace_pid)
{
	if (!executable && !module)
		return;

	AUTO_FREE char *wanted = identify(executable, module, namespace_pid);
	size_t kept = 0;

	vec__for_each(probe, &registry->probes) {
		const char *rest;

		if (executable ? probe->path && (streq(probe->path, wanted) ||
						 streq(probe->path, executable)) :
				 skip_prefix(probe->location, wanted, &rest) && *rest == ':')
			registry->probes.items[kept++] = *probe;
	}
	registry->probes.len = kept;
}

bool registry__is_first_site(const struct registry *registry, const struct registered_probe *probe)
{
	for (const struct registered_probe *other = probe; other != registry->probes.items;)
		if (streq((--other)->name, probe->name))
			return false;
	return true;
}

void registry__close(struct registry *registry)
{
	vec__free(&registry->probes);
	arena__free(&registry->arena);
}

struct error *registry__delete(const struct registry *registry, bool is_uprobe, const char *group,
			       const char *event)
{
	AUTO_FREE char *command = xasprintf("-:%s/%s", group, event);

	errno = tracefs__command(&registry->tracefs, registry__file(is_uprobe), command);
	if (errno == EBUSY)
		return error__coded(
			EBUSY,
			"cannot delete %s:%s: it is in use. Stop what records or traces it first.",
			group, event);
	return errno ? error__system("cannot delete %s:%s", group, event) : NULL;
}

bool registry__is_tracefs_path(const char *path)
{
	/* The kernel's isspace() also takes 0xa0, which UTF-8 uses in letters such as à. */
	return !strpbrk(path, " \t\r\n\v\f#\xa0");
}

struct error *registry__tracefs_path(const char *path, char **tracefs_path)
{
	if (registry__is_tracefs_path(path)) {
		*tracefs_path = xstrdup(path);
		return NULL;
	}
	TRY(file__make_directories(LINKS, 0755));
	*tracefs_path = xasprintf(LINKS "/%016" PRIx64, hash__bytes(path, strlen(path)));
	if (symlink(path, *tracefs_path) == 0)
		return NULL;

	AUTO_ARENA struct arena arena = {};

	if (errno == EEXIST && streq(real_path(&arena, *tracefs_path), path))
		return NULL;
	return error__system("cannot link %s, whose name tracefs cannot take, as %s", path,
			     *tracefs_path);
}
