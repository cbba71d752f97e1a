/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * The mappings that one task saw at one moment. A snapshot is a plain value that holds until the
 * machine's next machine__retire(). Looking through it changes nothing, so any number of threads
 * may do that while no record is being applied.
 */
#pragma once

#include <linux/perf_event.h>

#include "machine/map.h"

struct map_snapshot {
	u64 time, generation;
	const struct kernel_space *kernel;
	const struct address_space *user, *before_exec; /* either may be NULL */
	u32 kernel_version, user_version;
	/* Of the KVM guest that the task was running; either may be NULL. */
	const struct kernel_space *guest_kernel;
	const struct address_space *guest_user;
	u64 guest_generation;
};

/* A copy of the user map that was found last. Each thread has its own, which starts zeroed. */
struct map_cache {
	struct map map;
	u32 version;
};

const struct map *map_snapshot__search(const struct map_snapshot *snapshot, struct map_cache *cache,
				       unsigned int cpumode, u64 address);

/* Returns NULL if nothing was mapped there. The pointer holds until the next call. */
static inline const struct map *map_snapshot__find(const struct map_snapshot *snapshot,
						   struct map_cache *cache, unsigned int cpumode,
						   u64 address)
{
	const struct map *last = &cache->map;

	if (cpumode == PERF_RECORD_MISC_USER && cache->version == snapshot->user_version &&
	    address - last->start < last->end - last->start && last->since <= snapshot->generation)
		return last;
	return map_snapshot__search(snapshot, cache, cpumode, address);
}
