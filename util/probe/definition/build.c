// SPDX-License-Identifier: GPL-2.0-or-later
#include "probe/definition/build.h"

#include <unistd.h>

#include "elf/fingerprint.h"
#include "elf/module.h"
#include "io/file.h"
#include "probe/target/running-file.h"
#include "sys/kernel.h"

struct probe_build probe_build__of_program(const char *path, struct arena *arena)
{
	struct probe_build build = { .path = arena__strdup(arena, path),
				     .name = running_file__name(path, arena) };
	AUTO_ELF struct elf_file *file = NULL;

	if (!failed(elf_file__open(path, &file))) {
		build.fingerprint = elf_file__fingerprint(file);
		build.modified =
			file->stat.st_mtim.tv_sec * 1000000000ULL + file->stat.st_mtim.tv_nsec;
		build.device = file->stat.st_dev;
		build.inode = file->stat.st_ino;
	}
	return build;
}

static struct probe_build of_given_program(const char *path, const char *given, struct arena *arena)
{
	struct probe_build build = probe_build__of_program(path, arena);
	AUTO_FREE char *dir = given && *given != '/' ? getcwd(NULL, 0) : NULL;

	if (!given || starts_with(given, "/proc/") || !file__is_same(given, path))
		return build;
	skip_prefix(given, "./", &given);
	given = arena__printf(arena, "%s%s%s", dir ?: "", dir ? "/" : "", given);
	build.link = streq(given, path) ? NULL : given;
	return build;
}

/* Each loading of a module gets a new directory in sysfs. 0 if it is not loaded. */
static u64 load_of(const char *module)
{
	AUTO_FREE char *path = xasprintf("/sys/module/%s/initstate", module);
	struct stat st;

	return stat(path, &st) ? 0 : st.st_ino;
}

const char *probe_build__loaded_id(const char *module, struct arena *arena)
{
	struct build_id id = kernel__module_build_id(module);

	return id.size || load_of(module) ? arena__strdup(arena, build_id__hex(&id)) : NULL;
}

static struct probe_build of_module_file(const char *path, struct arena *arena)
{
	AUTO_ELF struct elf_file *file = NULL;
	AUTO_FREE char *real = path ? realpath(path, NULL) : NULL;
	const char *name;

	if (!real || failed(elf_file__open(real, &file)) || failed(module__read_name(file, &name)))
		return (struct probe_build){};
	return (struct probe_build){ .module = arena__strdup(arena, name),
				     .path = arena__strdup(arena, real),
				     .id = arena__strdup(arena, build_id__hex(&file->build_id)),
				     .fingerprint = elf_file__fingerprint(file) };
}

static const char *installed_file(const char *module, struct arena *arena)
{
	AUTO_VEC string_vec installed = {};

	kernel__installed_modules(NULL, arena, &installed);
	vec__for_each(path, &installed) {
		AUTO_FREE char *name = module__name_from_path(*path);

		if (streq(name, module))
			return *path;
	}
	return NULL;
}

static struct probe_build of_module_name(const char *given, struct arena *arena)
{
	AUTO_FREE char *name = module__name_from_path(given);
	const char *id = probe_build__loaded_id(name, arena);

	return id ? (struct probe_build){ .module = arena__strdup(arena, name), .id = id } :
		    of_module_file(installed_file(name, arena), arena);
}

struct probe_build probe_build__of(const struct probe_def *def, const struct probe_scope *scope,
				   struct arena *arena)
{
	if (def->is_uprobe)
		return of_given_program(def->path, scope->executable, arena);

	const char *colon = strchr(def->location, ':'), *given = scope->module;

	/* A function that the core kernel lacks is found in the modules without -m. */
	if (!given && colon)
		given = arena__copy(arena, def->location, colon - def->location);
	if (!given)
		return (struct probe_build){};

	struct probe_build build = strchr(given, '/') || module__is_path(given) ?
					   of_module_file(given, arena) :
					   of_module_name(given, arena);

	if (build.module && !colon)
		build.load = load_of(build.module);
	return build;
}

bool probe_def__shares_binary(const struct probe_def *a, const struct probe_def *b)
{
	const char *colon = strchr(a->location, ':');

	if (a->is_uprobe != b->is_uprobe)
		return false;
	if (a->is_uprobe)
		return streq(a->path, b->path);
	return colon ? strncmp(a->location, b->location, colon + 1 - a->location) == 0 :
		       !strchr(b->location, ':');
}

bool probe_def__shares_target(const struct probe_def *a, const struct probe_def *b)
{
	return a->spec == b->spec && probe_def__shares_binary(a, b);
}

static const char *check_module(const struct probe_build *build, struct arena *arena,
				struct probe_scope *current)
{
	const char *loaded = probe_build__loaded_id(build->module, arena);
	struct probe_build file = of_module_file(build->path, arena);
	/* A module that is not loaded will most likely be loaded from its file. */
	bool file_counts = file.module && streq(file.module, build->module) &&
			   (!loaded || streq(file.id, loaded));

	current->module = file_counts ? file.path : build->module;
	if (loaded && !streq(loaded, build->id))
		return arena__printf(arena, "another build of module %s is loaded", build->module);
	if (file_counts && file.fingerprint != build->fingerprint)
		return arena__printf(arena, "%s has changed", build->path);
	if (build->load && build->load != load_of(build->module))
		return arena__printf(arena, "module %s has been unloaded", build->module);
	return NULL;
}

static const char *check_program(const struct probe_build *build, const char *path,
				 struct arena *arena)
{
	struct probe_build now = probe_build__of_program(path, arena);

	if (!now.inode && !file__exists(path))
		return arena__printf(arena, "%s is gone", build->path);
	if (now.device == build->device && now.inode == build->inode)
		return now.fingerprint == build->fingerprint ?
			       NULL :
			       arena__printf(arena, "%s has changed", build->path);
	if (streq(path, build->link ?: ""))
		return arena__printf(arena, "%s leads to another file", path);
	return arena__printf(arena,
			     streq(path, build->path) ? "%s has been replaced" :
							"the process runs another %s",
			     build->name);
}

struct error *probe_build__check(const struct probe_build *build, const int_vec *pids,
				 struct arena *arena, const char **reason,
				 struct probe_scope *current)
{
	*current = (struct probe_scope){};
	*reason = build->module ? check_module(build, arena, current) : NULL;
	if (build->module || !build->path)
		return NULL;
	current->executable = build->link && file__exists(build->link) &&
					      !file__is_same(build->link, build->path) ?
				      build->link :
				      build->path;
	TRY(pids ? running_file__find(pids, build->name, arena, &current->executable) : NULL);
	*reason = check_program(build, current->executable, arena);
	return NULL;
}
