/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Opening the cache that the configuration names. The struct cache owns its root and its fetcher.
 */
#pragma once

#include "cache/cache.h"
#include "cli/globals.h"

#define AUTO_CACHE GUARD(cache__close)

/*
 * Decides where the cache is, and protects it; it is not created until something is stored.
 * @debuginfod is the value of that option, or NULL.
 */
struct error *cache__open(struct cache *cache, struct global_options *globals,
			  const char *debuginfod);
void cache__close(struct cache *cache);
