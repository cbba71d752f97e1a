/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * The permissions of a cache. ~/.debug is closed to other users as a whole. A cache elsewhere may
 * be shared, so only its private parts are closed. It is always a directory whose mode changes,
 * because a file that perf stored may be a hard link to the original.
 */
#pragma once

#include "cache/cache.h"

/* Whether everyone can find and read the file where it is. */
bool privacy__is_public(const struct elf_file *file);

/* Restricts a cache that we own, including entries that perf or an earlier kperf left readable. */
void privacy__protect_cache(const struct cache *cache, bool to_write);
/* Hides as much of an entry's path as others cannot see of its origin. It need not exist yet. */
struct error *privacy__hide_origin(const struct cache *cache, const char *entry);
void privacy__make_private(int dir);
