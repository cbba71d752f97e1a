// SPDX-License-Identifier: GPL-2.0-or-later
#include "cache/store.h"

#include "cache/directory.h"
#include "cache/links.h"
#include "data/format.h"
#include "elf/kallsyms.h"
#include "io/file.h"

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

static struct error *store_elf(const struct search_paths *paths, const char *origin,
			       const struct elf_file *binary, bool replace, int *copy)
{
	if (!binary->build_id.size)
		return error__new("%s has no build-id; link it with -Wl,--build-id", origin);
	if (!paths->cache->root)
		return cache_dir__open(paths->cache, "", true, NULL);
	if (!elf_file__has_code(binary))
		return cache__store_debug(paths->cache, origin, binary);

	AUTO_ELF struct elf_file *debug =
		search__find_debug_to_store(paths, origin, binary, search__find);

	return cache__store_binary(paths->cache, origin, binary, debug, replace, copy);
}

struct error *cache__store_elf(const struct search_paths *paths, const char *origin,
			       const struct elf_file *binary, bool replace)
{
	return store_elf(paths, origin, binary, replace, NULL);
}

struct error *cache__store_name(const struct search_paths *paths, const char *origin,
				const struct elf_file *binary, int *copy)
{
	return store_elf(paths, origin, binary, false, copy);
}
