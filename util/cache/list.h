/* SPDX-License-Identifier: GPL-2.0-or-later */
/* A list of all that is in the cache. It starts zeroed, and owns its items. */
#pragma once

#include "base/arena.h"
#include "base/hashmap.h"
#include "cache/cache.h"

struct cache_item {
	const char *name;   /* from the root */
	const char *origin; /* the binary's path or "[NAME]"; NULL for an index or JIT symbols */
	const char *id;	    /* in hex */
	u64 size;
	struct timespec used;
	bool removed;
	struct cache_item *same_id; /* the next with this build-id; a circular list */
};

struct cache_list {
	const struct cache *cache;
	VEC(struct cache_item) items; /* sorted by name */
	u64 size;
	int lock; /* -1 unless cache_list__read_locked() read it */
	struct arena arena;
};

#define AUTO_CACHE_LIST GUARD(cache_list__free)

/* A cache that does not exist is empty. */
struct error *cache_list__read(struct cache_list *list, const struct cache *cache);
void cache_list__free(struct cache_list *list);
