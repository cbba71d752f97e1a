/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * A location is an address in a dso, interned as a 32-bit id. A profile has few of them and many
 * samples, so all that is learnt about an address is kept here and worked out once. The table
 * starts zeroed but for ->machine, and owns the locations.
 */
#pragma once

#include "binary/preloader.h"
#include "machine/machine.h"

struct location {
	struct dso *dso;
	u64 address;
	/* Set by locations__resolve(). The name is demangled and safe for a terminal, or NULL. */
	const char *name;
	const struct symbol *symbol;
	u64 offset; /* from the start of the symbol */

	bool resolved;
	bool is_inlined; /* the name is that of a function inlined in the symbol; see source.h */
};

#define RECENT_LOCATIONS (1 << 16)

struct locations {
	struct machine *machine;
	VEC(struct location) all;
	struct recent_location {
		u64 address;
		u32 version, id;
	} * recent;			     /* spares the search through maps and dsos */
	struct hashmap names;		     /* by the address of the name as it is stored */
	VEC(struct location_source) sources; /* by location; may be shorter */
	struct preloader loader; /* once started, it gets each dso that has a location */
	struct arena arena;
	bool keep_mangled, full_paths;
};

void locations__init(struct locations *locations, struct machine *machine);
void locations__free(struct locations *locations);

u32 locations__look_up(struct locations *locations, struct thread *thread, unsigned int cpumode,
		       u64 address, struct recent_location *recent);

static inline u32 locations__version(const struct locations *locations, const struct thread *thread,
				     unsigned int cpumode)
{
	if (cpumode == PERF_RECORD_MISC_USER)
		return thread->space->version;
	return cpumode == PERF_RECORD_MISC_KERNEL ? locations->machine->kernel_space.version : 0;
}

static inline struct recent_location *locations__recent(const struct locations *locations,
							u32 version, u64 address)
{
	return &locations->recent[hash__u64(address + ((u64)version << 48)) % RECENT_LOCATIONS];
}

/* Starts to fetch from memory what looking up a user address would read. A wrong guess is harmless.
 */
static inline void locations__expect(const struct locations *locations, const struct thread *thread,
				     u64 address)
{
	const struct map *map = thread->space->last_found;

	prefetch(locations__recent(locations, thread->space->version, address));
	if (map && map->dso->locations.len)
		hashmap__prefetch(&map->dso->locations, address - map->start + map->offset);
}

static inline u32 locations__of(struct locations *locations, struct thread *thread,
				unsigned int cpumode, u64 address)
{
	u32 version = locations__version(locations, thread, cpumode);
	struct recent_location *recent = locations__recent(locations, version, address);

	if (recent->address == address && recent->version == version && version)
		return recent->id;
	return locations__look_up(locations, thread, cpumode, address, recent);
}

/* The location of an address in a dso. */
u32 locations__in(struct locations *locations, struct dso *dso, u64 address);
/* The location with its symbol. The pointer holds until another location is added. */
const struct location *locations__resolve(struct locations *locations, u32 id);
/* Resolves them all, which is several times faster than one by one. */
void locations__resolve_all(struct locations *locations);
/* A stored name as it is shown. */
const char *locations__spell(struct locations *locations, const char *stored);
