/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Takes the running kernel's symbols for the cache. */
#pragma once

#include "cache/cache.h"
#include "elf/kallsyms.h"

/* Stores kallsyms, unless the cache has it. Any boot's copy will do: it is moved to fit. */
struct error *kernel_symbols__cache(const struct cache *cache, const struct build_id *id);

/*
 * The text of CACHE_KALLSYMS for a module that is loaded at @start, which the caller frees. NULL if
 * the cache knows the module already, or that build is gone. @kallsyms is read if it is empty.
 */
char *kernel_symbols__of_module(const struct cache *cache, struct kallsyms *kallsyms,
				const char *name, const struct build_id *id, u64 start);
