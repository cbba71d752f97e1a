/* SPDX-License-Identifier: GPL-2.0-or-later */
/* A list of all that is in the cache. It starts zeroed, and owns its items. */
#pragma once

#include "base/arena.h"
#include "base/hashmap.h"
#include "cache/cache.h"

struct cache_item {
	const char *name;      /* from the root */
	const char *origin;    /* the binary's path or "[NAME]"; NULL for an index or JIT symbols */
	const char *id;	       /* in hex */
	const char *shared;    /* the build-id of the dwz file that it needs, or NULL */
	bool has_empty_probes; /* as perf writes it; that file is not among the next */
	const char *files[2];  /* of an entry that has just one or two, with the usual names */
	u64 size;
	struct timespec used; /* a dwz file's is no earlier than that of the entries that need it */
	bool removed;
	const char *typed; /* optional: what the user called it, for the log of its removal */
	struct cache_item *same_id; /* the next with this build-id; a circular list */
};

struct cache_list {
	const struct cache *cache;
	VEC(struct cache_item) items; /* sorted by name */
	struct hashmap by_id;	      /* by the hash of an id: one of its items */
	u64 size;
	bool may_fork; /* optional: a large removal may use io/deferred-close.h */
	int lock;      /* -1 unless cache_list__read_locked() read it */
	struct arena arena;
};

#define cache_item__for_each_same_id(item, first)                       \
	for (struct cache_item *first_ = (first), *item = first_; item; \
	     item = item->same_id == first_ ? NULL : item->same_id)

#define AUTO_CACHE_LIST GUARD(cache_list__free)

/* A cache that does not exist is empty. */
struct error *cache_list__read(struct cache_list *list, const struct cache *cache);
/* One of the items that have this id, or NULL. */
struct cache_item *cache_list__find(const struct cache_list *list, const char *id);
void cache_list__free(struct cache_list *list);
