/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Choosing the entries that must go to meet a limit of size or age. */
#pragma once

#include "cache/removal.h"

/*
 * Reads a list to remove from. Writers are kept out until it is freed. In a dry run, its size
 * includes what would have been stored.
 */
struct error *cache_list__read_locked(struct cache_list *list, const struct cache *cache);

/* Appends what must go, least recently used first, to meet the limits. UINT64_MAX is no limit. */
void cache_list__choose_victims(const struct cache_list *list, u64 max_size, u64 max_age,
				cache_item_vec *victims);

/* Prunes to the configuration's size limit. It fails if that takes what this process has stored. */
struct error *cache__enforce_limit(const struct cache *cache);
/* The same, but a failure is only a warning. */
void cache__keep_limit(const struct cache *cache);
