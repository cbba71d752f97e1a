/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * A folder that is filled out of sight and then moved into place, so that it appears whole or not
 * at all. Closing a draft removes what was not moved.
 */
#pragma once

#include "cache/folder.h"

struct draft {
	const struct cache *cache;
	char *name;
	int drafts, fd;
};

#define DRAFT_NONE                     \
	{                              \
		.drafts = -1, .fd = -1 \
	}
#define AUTO_DRAFT GUARD(draft__close)

/*
 * Writers share the lock; whoever removes anything holds it alone. Closing *@lock releases it. The
 * first to find the cache idle clears away the drafts of those that were killed.
 */
struct error *cache__lock(const struct cache *cache, bool alone, int *lock);

/* The caller holds the lock. */
struct error *draft__open(struct draft *draft, const struct cache *cache);
/* Moves it to ROOT/@path. If another writer has got there first, theirs stands. */
struct error *draft__commit(struct draft *draft, const char *path);
void draft__close(struct draft *draft);

/* Takes ROOT/@path away in one step, and then the folders above it that are empty. */
struct error *cache__discard(const struct cache *cache, const char *path);
