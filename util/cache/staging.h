/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * A folder that is filled out of sight and then moved into place, so that it appears whole or not
 * at all. Closing a staging removes what was not moved.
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

/* The caller holds the lock. */
struct error *staging__open(struct staging *staging, const struct cache *cache);
/* Moves it to ROOT/@path. If another writer has got there first, theirs stands. */
struct error *staging__commit(struct staging *staging, const char *path);
void staging__close(struct staging *staging);

/* Takes ROOT/@path away in one step, and then the folders above it that are empty. */
struct error *cache__discard(const struct cache *cache, const char *path);
