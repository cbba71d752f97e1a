/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Removing entries from the cache, singly or to meet a limit of size or age. */
#pragma once

#include "cache/list.h"

/* Reads a list to remove from. Writers are kept out until it is freed. */
struct error *cache_list__read_locked(struct cache_list *list, const struct cache *cache);

typedef VEC(struct cache_item *) cache_item_vec;

/*
 * Removes all that it can, and returns the first failure. If another entry has the same build-id as
 * one of them, the link is moved to it.
 */
struct error *cache_list__remove(struct cache_list *list, const cache_item_vec *items);

/* Appends what must go, least recently used first, to meet the limits. UINT64_MAX is no limit. */
void cache_list__choose_victims(const struct cache_list *list, u64 max_size, u64 max_age,
				cache_item_vec *victims);

/* Prunes to the size limit of the configuration, if it has one. A failure is only a warning. */
void cache__keep_limit(const struct cache *cache);
