// SPDX-License-Identifier: GPL-2.0-or-later
#include "cache/variants.h"

#include "cache/list.h"
#include "io/file.h"

static void add_if_present(const struct cache *cache, const char *entry, struct arena *arena,
			   string_vec *entries)
{
	if (file__exists(arena__printf(arena, "%s/%s", cache->root, entry)))
		vec__push(entries, entry);
}

void variants__at(const struct cache *cache, const char *origin, const struct build_id *id,
		  struct arena *arena, string_vec *entries)
{
	struct build_id_text hex = build_id__format(id);
	AUTO_VEC string_vec hashes = {};

	origin += strspn(origin, "/");
	add_if_present(cache, arena__printf(arena, "%s/%s", origin, hex.text), arena, entries);
	error__free(file__list_directory(
		arena__printf(arena, "%s/%s/" CACHE_VARIANTS, cache->root, origin), arena,
		&hashes));
	vec__for_each(hash, &hashes)
		add_if_present(cache,
			       arena__printf(arena, "%s/" CACHE_VARIANTS "/%s/%s", origin, *hash,
					     hex.text),
			       arena, entries);
}

void variants__anywhere(const struct cache *cache, const struct build_id *id, struct arena *arena,
			string_vec *entries)
{
	AUTO_CACHE_LIST struct cache_list list = {};
	struct build_id other;

	error__free(cache_list__read(&list, cache));
	vec__for_each(item, &list.items)
		if (item->origin && build_id__parse(item->id, &other) &&
		    build_id__matches(id, &other))
			vec__push(entries, arena__strdup(arena, item->name));
}

bool variants__conflict(const struct cache *cache, const char *entry, const struct build_id *id,
			const struct known_binary *binary)
{
	static const char *const names[] = { CACHE_ELF, CACHE_DEBUG };

	for (size_t i = 0; i < ARRAY_SIZE(names); i++) {
		AUTO_FREE char *path = xasprintf("%s/%s/%s", cache->root, entry, names[i]);
		AUTO_ELF struct elf_file *file = NULL;

		if (!failed(elf_file__open(path, &file)) &&
		    build_id__matches(id, &file->build_id) &&
		    known_binary__conflicts(binary, file, true))
			return true;
	}
	return false;
}

static char *first_without_conflict(const struct cache *cache, const string_vec *entries,
				    const struct build_id *id, const struct known_binary *binary)
{
	vec__for_each(entry, entries)
		if (!variants__conflict(cache, *entry, id, binary))
			return xstrdup(*entry);
	return NULL;
}

char *variants__find(const struct cache *cache, const char *origin, const struct build_id *id,
		     const struct known_binary *binary)
{
	AUTO_FREE char *linked = cache__linked_entry(cache, id);
	AUTO_ARENA struct arena arena = {};
	AUTO_VEC string_vec at_origin = {}, elsewhere = {};

	if (!linked || !variants__conflict(cache, linked, id, binary))
		return take(linked);
	variants__at(cache, origin, id, &arena, &at_origin);

	char *entry = first_without_conflict(cache, &at_origin, id, binary);

	if (!entry)
		variants__anywhere(cache, id, &arena, &elsewhere);
	return entry ?: first_without_conflict(cache, &elsewhere, id, binary);
}

char *variants__place(const struct cache *cache, const char *origin, const struct elf_file *file)
{
	const struct build_id *id = &file->build_id;
	AUTO_FREE char *usual = cache__entry_name(origin, id);
	AUTO_ARENA struct arena arena = {};
	AUTO_VEC string_vec entries = {};

	variants__at(cache, origin, id, &arena, &entries);

	char *entry =
		first_without_conflict(cache, &entries, id, &(struct known_binary){ .file = file });

	if (entry || !entries.len || !streq(entries.items[0], usual))
		return entry ?: take(usual);

	struct digest digest = elf_file__digest(file);

	return cache__entry_name(arena__printf(&arena, "%s/" CACHE_VARIANTS "/%016" PRIx64, origin,
					       hash__bytes(&digest, sizeof(digest))),
				 id);
}
