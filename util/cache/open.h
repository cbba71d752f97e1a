/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * Opening the cache that the configuration names. The struct cache owns its root and its fetcher.
 */
#pragma once

#include "cache/cache.h"
#include "cli/globals.h"

#define AUTO_CACHE GUARD(cache__close)

/*
 * Finds the cache's root and restricts its permissions; it is not created until something is
 * stored. @debuginfod is the value of --debuginfod, or NULL.
 */
struct error *cache__open(struct cache *cache, struct global_options *globals,
			  const char *debuginfod);
void cache__close(struct cache *cache);
