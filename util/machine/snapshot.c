// SPDX-License-Identifier: GPL-2.0-or-later
#include "machine/snapshot.h"

static const struct map *find_in(const struct address_space *space, u64 address, u64 generation)
{
	return space ? address_space__find_at(space, address, generation) : NULL;
}

const struct map *map_snapshot__search(const struct map_snapshot *snapshot, struct map_cache *cache,
				       unsigned int cpumode, u64 address)
{
	const struct map *map;

	switch (cpumode) {
	case PERF_RECORD_MISC_USER:
		map = find_in(snapshot->user, address, snapshot->generation);
		if (!map)
			return find_in(snapshot->before_exec, address, snapshot->generation);
		*cache = (struct map_cache){ *map, snapshot->user_version };
		return map;
	case PERF_RECORD_MISC_KERNEL:
		return kernel_space__find_at(snapshot->kernel, address, snapshot->generation);
	case PERF_RECORD_MISC_GUEST_USER:
		return find_in(snapshot->guest_user, address, snapshot->guest_generation);
	case PERF_RECORD_MISC_GUEST_KERNEL:
		return snapshot->guest_kernel ?
			       kernel_space__find_at(snapshot->guest_kernel, address,
						     snapshot->guest_generation) :
			       NULL;
	default:
		return NULL;
	}
}
