/* SPDX-License-Identifier: GPL-2.0-or-later */
/* The flock() on the cache's root directory. */
#pragma once

#include "cache/cache.h"

/*
 * Adding takes it shared, and removing takes it exclusive. Closing *@lock releases it. Whoever
 * finds it free first removes what killed writers left in CACHE_STAGING. A long wait is
 * announced. A dry run takes no lock.
 */
struct error *cache__lock(const struct cache *cache, bool exclusive, int *lock);
