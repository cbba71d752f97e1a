/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Adding a binary to the cache with all that belongs to it, and adding kallsyms. */
#pragma once

#include "cache/entry-writer.h"
#include "cache/search.h"

/*
 * Stores a binary that has the absolute path @origin, with its SDT markers and its separate debug
 * file. An existing copy is replaced by one that holds more (see links.h), or with @replace the
 * same. @paths has the cache, and may have a root under which the debug file is looked for.
 */
struct error *cache__store_elf(const struct search_paths *paths, const char *origin,
			       const struct elf_file *binary, bool replace);
/*
 * The same without @replace, for one of several names of a file, which share one copy. *@copy is -1
 * for the first, and the caller closes it after the last.
 */
struct error *cache__store_name(const struct search_paths *paths, const char *origin,
				const struct elf_file *binary, int *copy);
/* Stores the running kernel's kallsyms, unless there is a copy. One from any boot will do. */
struct error *cache__store_kallsyms(const struct cache *cache, const struct build_id *id);
