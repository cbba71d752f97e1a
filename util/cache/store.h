/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Adding to the cache. Storing what is there already succeeds and changes nothing. */
#pragma once

#include "cache/cache.h"

/* Stores text or an image that came from no file, replacing any there is under that name. */
struct error *cache__store_bytes(const struct cache *cache, const char *origin,
				 const struct build_id *id, const char *file, struct cursor bytes);

/*
 * Stores a binary that had the absolute path @origin, and its separate debug file if it has one.
 * A copy that is there already gives way to a richer one, or to any if @replace.
 */
struct error *cache__store_elf(const struct cache *cache, const char *origin,
			       const struct elf_file *binary, bool replace);
