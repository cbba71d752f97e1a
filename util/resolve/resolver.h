/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * Turns the addresses of a sample into locations. Each thread has a resolver of its own, which owns
 * only caches. It reads the machine through a snapshot, and never changes it.
 */
#pragma once

#include "data/sample.h"
#include "machine/snapshot.h"
#include "resolve/location.h"

#define RECENT_LOCATIONS (1 << 15)

struct resolver {
	struct locations *locations;
	bool is_64_bit; /* the recorded machine, whose kernel is then in the upper half */
	struct map_snapshot maps;
	struct map_cache map_cache;
	/*
	 * A direct-mapped cache of locations. An entry is valid for one version of an address
	 * space.
	 */
	struct recent_location {
		u64 address;
		u32 version, id;
	} * recent;
	u32 *symbol_hints;
	struct hashmap functions; /* locations plus one, by symbol, or by dso where there is none */
};

void resolver__init(struct resolver *resolver, struct locations *locations);
/* Call it when locations have been renumbered. */
void resolver__clear_caches(struct resolver *resolver);
void resolver__free(struct resolver *resolver);

/*
 * Sets the mappings for the next look-ups. Going back to an earlier generation clears the caches.
 */
static inline void resolver__use(struct resolver *resolver, struct map_snapshot maps)
{
	/* A mapping that replaces nothing leaves the version as it is. */
	if (unlikely(maps.generation < resolver->maps.generation))
		resolver__clear_caches(resolver);
	resolver->maps = maps;
}

/* It is 0 for what is never cached. */
static inline u32 resolver__version(const struct resolver *resolver, unsigned int cpumode)
{
	if (cpumode == PERF_RECORD_MISC_USER)
		return resolver->maps.user_version;
	return cpumode == PERF_RECORD_MISC_KERNEL ? resolver->maps.kernel_version : 0;
}

static inline struct recent_location *resolver__recent(const struct resolver *resolver, u32 version,
						       u64 address)
{
	return &resolver->recent[hash__u64(address + ((u64)version << 48)) % RECENT_LOCATIONS];
}

u32 resolver__search(struct resolver *resolver, unsigned int cpumode, u64 address,
		     struct recent_location *recent);

static inline u32 resolver__locate(struct resolver *resolver, unsigned int cpumode, u64 address)
{
	u32 version = resolver__version(resolver, cpumode);
	struct recent_location *recent = resolver__recent(resolver, version, address);

	if (recent->address == address && recent->version == version && version)
		return recent->id;
	return resolver__search(resolver, cpumode, address, recent);
}

static inline u32 resolver__locate_user(struct resolver *resolver, u64 address)
{
	return resolver__locate(resolver, PERF_RECORD_MISC_USER, address);
}

/*
 * Finds what resolver__locate() would intern. Returns false where it takes more than a mapping: in
 * generated code, or if nothing is mapped.
 */
static inline bool resolver__find_in_file(struct resolver *resolver, unsigned int cpumode,
					  u64 address, struct dso_address *found)
{
	const struct map *map =
		map_snapshot__find(&resolver->maps, &resolver->map_cache, cpumode, address);

	if (!map || map->jit || map->dso->dump)
		return false;
	*found = (struct dso_address){ map->dso, address - map->start + map->offset };
	return true;
}

/* Some location in the same function; or if there is none, in the same dso and with no symbol. */
u32 resolver__locate_function(struct resolver *resolver, struct dso_address at);

/* For an address of @sample that may be in the kernel or in user space, such as a branch's. */
u32 resolver__locate_anywhere(struct resolver *resolver, const struct sample *sample, u64 address);

/*
 * Prefetches what resolver__locate_user() would read, guessing that the map is the last one used.
 */
static inline void resolver__prefetch(const struct resolver *resolver, u64 address)
{
	const struct map *map = &resolver->map_cache.map;

	prefetch(resolver__recent(resolver, resolver->maps.user_version, address));
	if (map->dso && !resolver->locations->is_shared)
		locations__prefetch(resolver->locations, map->dso,
				    address - map->start + map->offset);
}
