// SPDX-License-Identifier: GPL-2.0-or-later
#include "cache/search.h"

#include "cache/debuginfod.h"
#include "elf/best-symbols.h"

static bool may_ask_servers(const struct search *search)
{
	return search->paths && search->paths->cache && search->paths->cache->fetcher &&
	       build_id__is_known(&search->id) && !build_id__is_of_contents(&search->id);
}

struct elf_file *search__find(struct search *search, enum need need)
{
	if (search->kind == BINARY_KERNEL && search->paths && search->paths->ignores_vmlinux)
		return NULL;

	struct elf_file *found = search__find_local(search, need);

	if (found || !may_ask_servers(search))
		return found;

	AUTO_ERROR struct error *err = fetcher__get(search, need != NEED_CODE);

	if (!err)
		return search__find_in_cache(search, need);
	buf__printf(&search->tried, "\n  %s", err->message);
	return NULL;
}

void search__read_symbols(struct search *search, raw_symbol_vec *symbols, struct elf_file **source)
{
	const struct elf_file *binary = search->binary;

	*source =
		binary && elf_file__has_symtab(binary) ? NULL : search__find(search, NEED_SYMBOLS);
	best_symbols__read(binary, source, symbols);
}
