/* SPDX-License-Identifier: GPL-2.0-or-later */
/* All that is in the cache, and removing from it. The inventory starts zeroed. */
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
	struct cache_item *twin; /* the next with the same build-id, in a ring */
};

struct inventory {
	const struct cache *cache;
	VEC(struct cache_item) items; /* sorted by name */
	u64 size;
	int lock;
	struct arena arena;
};

#define AUTO_INVENTORY GUARD(inventory__free)

/* With @to_change, writers are kept out until the inventory is freed. */
struct error *inventory__take(struct inventory *inventory, const struct cache *cache,
			      bool to_change);
/* If another entry has the same build-id, the link passes to that. */
struct error *inventory__remove(struct inventory *inventory, struct cache_item *item);
void inventory__free(struct inventory *inventory);

typedef VEC(struct cache_item *) cache_item_vec;

/* Appends what must go, least recently used first, to meet the limits. UINT64_MAX is no limit. */
void inventory__choose_victims(const struct inventory *inventory, u64 max_size, u64 max_age,
			       cache_item_vec *victims);

/* Prunes to the size limit of the configuration, if it has one. A failure is only a warning. */
void cache__keep_limit(const struct cache *cache);
