/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Copies binaries to the cache on a thread of its own, so that the rings are drained meanwhile. */
#pragma once

#include <pthread.h>

#include "cache/cache.h"

/* It starts zeroed. */
struct stash {
	const struct cache *cache;
	pthread_t thread;
	int queue[2];
	bool running;
};

/* It takes @file, which is NULL for the running kernel. A failure is only a warning. */
void stash__add(struct stash *stash, const struct cache *cache, const char *origin,
		const struct build_id *id, struct elf_file *file);
/* Waits until all is stored. */
void stash__finish(struct stash *stash);
