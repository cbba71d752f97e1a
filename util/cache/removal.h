/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Removes items of a list that holds the cache's lock; see prune.h. */
#pragma once

#include "cache/list.h"

typedef VEC(struct cache_item *) cache_item_vec;

/*
 * Removes all that it can, and returns the first failure. If another entry has the same build-id as
 * one of them, the link is moved to it.
 */
struct error *cache_list__remove(struct cache_list *list, const cache_item_vec *items);
