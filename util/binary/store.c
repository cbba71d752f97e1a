// SPDX-License-Identifier: GPL-2.0-or-later
#include "binary/store.h"

#include "binary/debug.h"
#include "cache/directory.h"
#include "cache/links.h"
#include "data/format.h"
#include "elf/kallsyms.h"
#include "io/file.h"
#include "io/log.h"

struct error *cache__store_kallsyms(const struct cache *cache, const struct build_id *id)
{
	AUTO_FREE char *cached = cache__find(cache, id, CACHE_KALLSYMS);
	AUTO_BUF struct buf text = {};
	const char *ref_symbol;

	if ((cached && kallsyms__peek_ref_symbol(cached, &ref_symbol)) ||
	    !kallsyms__peek_ref_symbol(KALLSYMS_PATH, &ref_symbol))
		return NULL;
	TRY(file__read(KALLSYMS_PATH, &text));
	return cache__store_bytes(cache, KERNEL_NAME, id, CACHE_KALLSYMS,
				  cursor__of(text.data, text.len));
}

static void note_use(struct store_options options, const char *path)
{
	struct stat st;

	if (options.inodes && stat(path, &st) == 0)
		vec__push(options.inodes, file__key(&st));
}

/* *@is_found is false if the DWARF needs a dwz file that is nowhere. */
static struct error *store_shared(const struct search *search, const struct elf_file *dwarf,
				  struct store_options options, struct entry_files *files,
				  bool *is_found)
{
	const struct cache *cache = search->paths->cache;
	AUTO_ELF struct elf_file *shared = NULL;
	AUTO_ERROR struct error *missing = debug__find_shared(search, dwarf, &shared);
	const char *link;

	debuginfo__shared_file(dwarf, &link, &files->shared);
	*is_found = !missing;
	if (missing && options.in_full)
		log__warn("%s will have no lines: its dwz file %s is missing", search->path, link);
	if (!shared)
		return NULL;
	note_use(options, shared->path);
	if (starts_with(shared->path, cache->root))
		return NULL;

	AUTO_FREE char *origin = search_paths__origin(search->paths, shared);

	return cache__store_files(cache, origin, &(struct entry_files){ .debug = shared });
}

/* libdw patches a file in memory, so it gets a handle of its own, which @debug then owns. */
static struct error *list_split_files(struct search *search, const struct elf_file *dwarf,
				      struct store_options options, struct debug *debug,
				      struct entry_files *files)
{
	TRY(elf_file__open(dwarf->path, &debug->file));
	TRY(debug__open(debug, search, debug->file));
	vec__for_each(file, debuginfo__split_files(debug->info)) {
		vec__push(&files->parts, { file->name, file->path });
		note_use(options, file->path);
	}
	if (debuginfo__missing_file(debug->info))
		log__warn(
			"%s will lack inlined functions and variables: no .dwp file has %s, which is missing",
			search->path, debuginfo__missing_file(debug->info));
	return NULL;
}

/* A module or a kernel has its symbols, and its debug file is tens of times its size. */
static struct elf_file *find_debug_file(struct search *search, struct store_options options)
{
	if (!elf_file__has_code(search->binary) ||
	    (elf_file__is_kernel_code(search->binary) && !options.in_full))
		return NULL;

	struct elf_file *debug = search__find_debug_file(search, search__find);

	if (debug)
		note_use(options, debug->path);
	else if (options.in_full && search->saw_other_debug_file)
		log__warn(
			"%s will have no debug information: its debug file is damaged, or of another build",
			search->path);
	return debug;
}

struct error *cache__store_elf(const struct search_paths *paths, const char *origin,
			       const struct elf_file *binary, struct store_options options)
{
	if (!binary->build_id.size)
		return error__new("%s has no build-id; link it with -Wl,--build-id", origin);
	if (!paths->cache->root)
		return cache_dir__open(paths->cache, "", true, NULL);

	AUTO_SEARCH struct search search = { paths, .path = options.path ?: origin,
					     .id = binary->build_id, .binary = binary };
	AUTO_ELF struct elf_file *separate = find_debug_file(&search, options);
	const struct elf_file *dwarf = separate ?: binary;
	bool has_code = elf_file__has_code(binary), is_readable = false;
	GUARD(debug__close) struct debug debug = {};
	struct entry_files files = { has_code ? binary : NULL, has_code ? separate : binary,
				     .replace = options.replace && has_code, .copy = options.copy };

	/* strip leaves .gnu_debugaltlink in. */
	if (elf_file__has_dwarf(dwarf))
		TRY(store_shared(&search, dwarf, options, &files, &is_readable));
	if (options.in_full && is_readable && debuginfo__may_be_split(dwarf))
		log__warn_error(list_split_files(&search, dwarf, options, &debug, &files));

	struct error *err = cache__store_files(paths->cache, origin, &files);

	vec__free(&files.parts);
	return err;
}
