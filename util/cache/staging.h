/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * A directory that is filled under CACHE_STAGING and then renamed into place, so that it appears
 * atomically. Closing it removes it unless it was committed.
 */
#pragma once

#include "cache/directory.h"

struct staging {
	const struct cache *cache;
	char *name;
	int parent, fd;
};

#define STAGING_NONE                   \
	{                              \
		.parent = -1, .fd = -1 \
	}
#define AUTO_STAGING GUARD(staging__close)

/* The caller holds cache__lock(). */
struct error *staging__open(struct staging *staging, const struct cache *cache);
/* Renames it to ROOT/@path. If another writer has created that first, theirs is kept. */
struct error *staging__commit(struct staging *staging, const char *path);
void staging__close(struct staging *staging);

/* Removes the directory ROOT/@path, if it is empty. */
bool cache__remove_if_empty(const struct cache *cache, const char *path);
/* The same, and then its parents that are empty. */
void cache__remove_empty_upwards(const struct cache *cache, const char *path);
/* Removes ROOT/@path atomically. @parent is the directory that it is in. */
struct error *cache__discard(const struct cache *cache, int parent, const char *path);
