/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Extracts a module's symbols from /proc/kallsyms, to cache those of a module without a file. */
#pragma once

#include "cache/cache.h"
#include "elf/kallsyms.h"

/*
 * The text of CACHE_KALLSYMS for a module that is loaded at @start, which the caller frees. NULL if
 * the cache knows the module already, or that build is gone. @kallsyms is read if it is empty.
 */
char *module_kallsyms__read(const struct cache *cache, struct kallsyms *kallsyms, const char *name,
			    const struct build_id *id, u64 start);
