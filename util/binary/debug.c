// SPDX-License-Identifier: GPL-2.0-or-later
#include "binary/debug.h"

#include <errno.h>
#include <fcntl.h>
#include <unistd.h>

#include "cache/aliases.h"
#include "cache/directory.h"
#include "cache/lock.h"
#include "cache/package.h"
#include "cache/prune.h"
#include "cache/variants.h"
#include "dwarf/scope/indexer.h"
#include "io/log.h"

static struct error *not_found(struct search *search)
{
	AUTO_FREE char *advice = search->skips_advice ? NULL : package__advice(search);

	return error__coded(ENOENT, "Looked in:%s\n%s", buf__string(&search->tried), advice ?: "");
}

struct error *debug__find_shared(const struct search *outer, const struct elf_file *file,
				 struct elf_file **shared)
{
	AUTO_SEARCH struct search search = { .paths = outer->paths };
	AUTO_ARENA struct arena arena = {};
	const char *link;

	if (!debuginfo__shared_file(file, &link, &search.id))
		return NULL;

	/* A relative .gnu_debugaltlink starts from the installed path, not from a cached copy. */
	AUTO_FREE char *origin = search_paths__origin(outer->paths, file);
	const char *starts[] = { origin, outer->path };

	for (size_t i = 0; i < ARRAY_SIZE(starts) && !*shared; i++) {
		search.path = *link == '/' ?
				      link :
				      arena__printf(&arena, "%s/%s",
						    path__directory(&arena, starts[i]), link);
		*shared = search__find(&search, NEED_SHARED_DWARF);
	}
	if (*shared)
		return NULL;
	return error__new("%s shares its debug information with %s, which is missing. Looked in:%s",
			  file->path, link, buf__string(&search.tried));
}

static void set_split_paths(struct debuginfo *info, const struct search *search)
{
	const struct search_paths *paths = search->paths ?: &(struct search_paths){};
	struct split_paths split = { paths->root, search->path,
				     paths->named ? &paths->named->split : NULL,
				     .stays_in_root = paths->stays_in_root };
	AUTO_ARENA struct arena arena = {};

	if (paths->cache && paths->cache->root && search->id.size) {
		AUTO_FREE char *linked = cache__linked_entry(paths->cache, &search->id);

		variants__at(paths->cache, search->path, &search->id, &arena, &split.copies);
		if (linked && !(split.copies.len && streq(linked, split.copies.items[0])))
			vec__push(&split.copies, arena__strdup(&arena, linked));
	}
	vec__for_each(entry, &split.copies)
		*entry = arena__printf(&arena, "%s/%s", paths->cache->root, *entry);
	debuginfo__set_split_paths(info, &split);
	vec__free(&split.copies);
}

struct error *debug__open(struct debug *debug, struct search *search, struct elf_file *binary)
{
	struct elf_file *file = binary && elf_file__has_dwarf(binary) ? binary : NULL;

	if (!file)
		file = debug->file = search__find(search, NEED_DWARF);
	if (!file)
		return not_found(search);
	log__debug("Reading debug information from %s", file->path);
	TRY(debug__find_shared(search, file, &debug->shared));
	TRY(debuginfo__open(file, debug->shared, binary, &debug->info));
	if (debuginfo__may_be_split(file))
		set_split_paths(debug->info, search);
	return NULL;
}

static struct error *store_index(const struct search *search, const char *name,
				 const struct buf *index)
{
	const struct cache *cache = search->paths->cache;
	AUTO_CLOSE int lock = -1, dir = -1;

	TRY(cache__lock(cache, false, &lock));
	TRY(aliases__add(cache, &search->id, search->path, search->path));
	TRY(cache_dir__open(cache, CACHE_INDEXES, true, &dir));
	TRY(cache_dir__put_file(
		dir, name,
		(struct file_contents){ cursor__of(index->data, index->len), -1, .mode = 0600 }));
	close(take_fd(&lock));
	cache__keep_limit(cache);
	return NULL;
}

static void mark_used(const struct cache *cache, const char *name)
{
	AUTO_CLOSE int dir = -1;

	if (!failed(cache_dir__open(cache, CACHE_INDEXES, false, &dir)))
		utimensat(dir, name, NULL, AT_SYMLINK_NOFOLLOW);
}

void debug__load_index(struct debug *debug, const struct search *search)
{
	const struct cache *cache = search->paths->cache;
	const struct build_id *id = &search->id;
	u64 fingerprint = debuginfo__fingerprint(debug->info);
	struct build_id_text name = build_id__format(id);
	AUTO_FREE char *path =
		cache && cache->root && id->size ?
			xasprintf("%s/" CACHE_INDEXES "/%s", cache->root, name.text) :
			NULL;

	debuginfo__set_index(debug->info, &debug->index);
	if (path && !failed(mapping__open(&debug->stored_index, path)) &&
	    name_index__open(&debug->index, mapping__cursor(&debug->stored_index), fingerprint)) {
		mark_used(cache, name.text);
		return;
	}
	log__debug("Indexing the functions");
	debuginfo__build_index(debug->info, &debug->built_index);
	name_index__open(&debug->index, cursor__of(debug->built_index.data, debug->built_index.len),
			 fingerprint);
	if (!path || debuginfo__missing_file(debug->info))
		return;

	/* Without a cache that can be written, the next look-up is merely as slow as this one. */
	AUTO_ERROR struct error *err = store_index(search, name.text, &debug->built_index);

	if (err)
		log__debug("The index is not kept: %s", err->message);
}

void debug__close(struct debug *debug)
{
	debuginfo__close(debug->info);
	elf_file__close(debug->file);
	elf_file__close(debug->shared);
	mapping__close(&debug->stored_index);
	buf__free(&debug->built_index);
}
