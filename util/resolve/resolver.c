// SPDX-License-Identifier: GPL-2.0-or-later
#include "resolve/resolver.h"

#include "resolve/kernel-data.h"

#define SYMBOL_HINTS (1 << 16)
#define HINTED_BYTES 1024

void resolver__init(struct resolver *resolver, struct locations *locations)
{
	*resolver =
		(struct resolver){ locations, .recent = xcalloc_table(RECENT_LOCATIONS,
								      sizeof(*resolver->recent)) };
}

void resolver__clear_caches(struct resolver *resolver)
{
	memset(resolver->recent, 0, RECENT_LOCATIONS * sizeof(*resolver->recent));
	resolver->map_cache = (struct map_cache){};
	hashmap__free(&resolver->functions);
}

void resolver__free(struct resolver *resolver)
{
	free(resolver->recent);
	free(resolver->symbol_hints);
	hashmap__free(&resolver->functions);
}

/* Unless the recording uses CLOCK_MONOTONIC, the dump is assumed to start at its MMAP record. */
static bool find_in_jitdump(const struct resolver *resolver, struct dso *dump, u64 *address)
{
	const struct dso_context *context = &resolver->locations->dsos->context;
	u64 time = resolver->maps.time;

	dso__load(dump, context);
	if (dump->jitdump.has_own_clock)
		time = UINT64_MAX;
	else if (!context->has_monotonic_times && dump->mapped_time)
		time += dump->jitdump.first_time - dump->mapped_time;
	return jitdump__locate(&dump->jitdump, time, address);
}

/* The kernel's mapping ends before its __init code, from which CPU 0's idle loop was called. */
static u32 locate_unmapped(struct locations *locations, unsigned int cpumode, u64 address)
{
	if (cpumode == PERF_RECORD_MISC_KERNEL &&
	    kernel_data__is_in_image(locations->dsos, address))
		return locations__in(locations, locations->dsos->context.kernel, address);
	return locations__unmapped(locations, cpumode, address);
}

u32 resolver__search(struct resolver *resolver, unsigned int cpumode, u64 address,
		     struct recent_location *recent)
{
	struct locations *locations = resolver->locations;
	const struct map *map =
		map_snapshot__find(&resolver->maps, &resolver->map_cache, cpumode, address);

	/* A miss is not cached: something may be mapped there later. */
	if (!map)
		return locate_unmapped(locations, cpumode, address);
	if (unlikely(map->jit)) {
		dso__load(map->jit, &locations->dsos->context);
		if (symbol_table__find(&map->jit->symbols, address))
			return locations__in(locations, map->jit, address);
	}
	/* Nor is jitdump code cached, since later code may reuse its address. */
	if (map->dso->dump) {
		bool found = find_in_jitdump(resolver, map->dso->dump, &address);

		return locations__in(locations, found ? map->dso->dump : map->dso, address);
	}

	u32 id = locations__in(locations, map->dso, address - map->start + map->offset);

	/* The new program may yet be mapped over an address of the old, without a new version. */
	if (cpumode != PERF_RECORD_MISC_USER || !resolver->maps.before_exec)
		*recent = (struct recent_location){ address, resolver__version(resolver, cpumode),
						    id };
	return id;
}

u32 resolver__locate_function(struct resolver *resolver, struct dso_address at)
{
	dso__load(at.dso, &resolver->locations->dsos->context);

	if (!resolver->symbol_hints)
		resolver->symbol_hints = xcalloc_table(SYMBOL_HINTS, sizeof(u32));

	size_t slot = (hash__u64(at.dso->index) + at.address / HINTED_BYTES) % SYMBOL_HINTS;
	const void *symbol =
		symbol_table__find_near(&at.dso->symbols, dso__link_address(at.dso, at.address),
					&resolver->symbol_hints[slot]);
	/* The dsos of several boots may share their symbols. */
	u64 key = symbol ? (uintptr_t)symbol : (uintptr_t)at.dso;
	u64 number = hashmap__get(&resolver->functions, key);

	if (!number || locations__dso(resolver->locations, number - 1) != at.dso)
		hashmap__set(&resolver->functions, key,
			     number =
				     locations__in(resolver->locations, at.dso, at.address) + 1ULL);
	return number - 1;
}

u32 resolver__locate_anywhere(struct resolver *resolver, const struct sample *sample, u64 address)
{
	bool in_guest = cpumode__is_guest(sample__cpumode(sample));
	unsigned int user = in_guest ? PERF_RECORD_MISC_GUEST_USER : PERF_RECORD_MISC_USER;
	unsigned int kernel = in_guest ? PERF_RECORD_MISC_GUEST_KERNEL : PERF_RECORD_MISC_KERNEL;
	/* The kernel's map may be too long, and cover user space, in old recordings. */
	bool in_kernel =
		(s64)address < 0 ||
		(!resolver->is_64_bit &&
		 !map_snapshot__find(&resolver->maps, &resolver->map_cache, user, address));

	return resolver__locate(resolver, in_kernel ? kernel : user, address);
}
