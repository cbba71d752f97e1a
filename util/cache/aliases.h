/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * The paths that something was stored for, where its place in the cache does not tell: the symlinks
 * through which a binary was added, and the binary of an index. CACHE_ALIASES/BUILD-ID has pairs of
 * strings, each with its terminator: an alias, and the origin that it led to.
 */
#pragma once

#include "cache/cache.h"

struct cache_alias {
	const char *id, *alias, *origin;
};

typedef VEC(struct cache_alias) cache_alias_vec;

/* The caller holds cache__lock(). */
struct error *aliases__add(const struct cache *cache, const struct build_id *id, const char *alias,
			   const char *origin);
/* Appends all that the cache has, with their text in @arena. */
void aliases__read(const struct cache *cache, struct arena *arena, cache_alias_vec *aliases);
