// SPDX-License-Identifier: GPL-2.0-or-later
#include "probe/definition/module-files.h"

#include "binary/store.h"
#include "cache/prune.h"
#include "elf/module.h"
#include "io/log.h"

/* NULL if the scope names no module's file. The caller closes it. */
static struct elf_file *open_named(const struct probe_scope *scope)
{
	const char *given = scope->module ?: "";
	AUTO_FREE char *path =
		strchr(given, '/') || module__is_path(given) ? realpath(given, NULL) : NULL;
	AUTO_ELF struct elf_file *file = NULL;

	return path && !failed(elf_file__open(path, &file)) && file->build_id.size ? take(file) :
										     NULL;
}

void module_files__list(const struct probe_request *request, struct arena *arena,
			module_file_vec *files)
{
	vec__for_each(scope, &request->scopes) {
		AUTO_ELF struct elf_file *file = open_named(scope);

		if (file)
			vec__push(files, { arena__strdup(arena, file->path), file->build_id });
	}
}

void module_files__cache(const struct probe_request *request, const struct cache *cache)
{
	vec__for_each(scope, &request->scopes) {
		AUTO_ELF struct elf_file *file = cache->root ? open_named(scope) : NULL;

		if (!file)
			continue;

		struct search_paths paths = { cache, .root = request->options.symfs };
		AUTO_FREE char *origin = search_paths__origin(&paths, file);

		log__warn_error(cache__store_elf(&paths, origin, file, (struct store_options){}));
		cache__keep_limit(cache);
	}
}
