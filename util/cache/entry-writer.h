/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * Writing given files into an entry, and linking it. Storing what is there already succeeds, and
 * marks it as used.
 */
#pragma once

#include "cache/cache.h"

/* Stores text or an image that came from no file, replacing any there is under that name. */
struct error *cache__store_bytes(const struct cache *cache, const char *origin,
				 const struct build_id *id, const char *file, struct cursor bytes);

/* Stores a separate debug file with the entry that its build has, or else in a new one. */
struct error *cache__store_debug(const struct cache *cache, const char *origin,
				 const struct elf_file *debug);

/* Stores @binary with its SDT markers. @debug and @copy may be NULL; see store.h for the rest. */
struct error *cache__store_binary(const struct cache *cache, const char *origin,
				  const struct elf_file *binary, const struct elf_file *debug,
				  bool replace, int *copy);
