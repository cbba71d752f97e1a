/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * A location is an address in a dso, interned as a 32-bit id. A profile has few of them and many
 * samples, so all that is learnt about an address is kept here and worked out once.
 *
 * All the threads of a replay share one table, so an id means the same to each. A location never
 * moves, and its symbol is filled in under the lock of the table, and the rest under its dso's. The
 * table owns them.
 */
#pragma once

#include "binary/dsos.h"
#include "binary/preloader.h"
#include "dwarf/addr2line.h"

struct dso_address {
	struct dso *dso;
	u64 address;
};

struct location {
	struct dso *dso;
	u64 address;
	/* Set by locations__resolve(). The name is demangled and safe for a terminal, or NULL. */
	const char *name;
	const struct symbol *symbol;
	u64 offset; /* from the start of the symbol */
	bool resolved;
	bool is_inlined; /* the name is that of a function inlined in the symbol */
	/* See source.h. The count is 0 until they are known. */
	u16 frame_count;
	u32 first_frame;
};

/* The rest of what source.h keeps for a location. */
struct location_source {
	const struct inlined_call *callee; /* what this frame calls, if that is inlined */
	struct source_line line;
	bool has_line;
	u32 start_line; /* of an inlined frame's function */
};

/* So large that malloc() maps it afresh, in huge pages. What is not used is never touched. */
#define LOCATIONS_PER_PAGE (1 << 19)

struct location_page {
	struct location locations[LOCATIONS_PER_PAGE];
	struct location_source sources[LOCATIONS_PER_PAGE];
	const struct frame_rule *rules[LOCATIONS_PER_PAGE]; /* for the unwinders to share */
};

struct locations {
	struct dsos *dsos;
	bool keep_mangled, keep_kernel_mangled, full_paths;
	bool is_shared; /* to be set before a second thread uses it; only then is the lock taken */

	struct location_page **pages;
	char gap[CACHE_LINE]; /* all threads read what is above, and write what is below */
	pthread_mutex_t lock; /* for the members below. No dso's is taken while it is held. */
	u32 count;
	VEC(struct hashmap) by_dso; /* by its index, then by address: the id plus one */
	struct hashmap names;	    /* by the address of the name as it is stored */
	struct intern_table functions;
	u32_vec function_ids;	    /* by those: the location that stands for it */
	struct preloader preloader; /* once started, it gets each dso that has a location */
	struct arena arena;
};

/* The table must be zeroed, except for its first group of members. */
void locations__init(struct locations *locations);
void locations__free(struct locations *locations);

/* The location of an address in a dso. */
u32 locations__in(struct locations *locations, struct dso *dso, u64 address);

struct sought_address {
	u64 address;
	bool has_symbol;
	u32 id; /* the result */
};

typedef VEC(struct sought_address) sought_address_vec;

/* The same for many. With @knows_symbols, those that have none need not be resolved again. */
void locations__in_all(struct locations *locations, struct dso *dso, sought_address_vec *all,
		       bool knows_symbols);
/* Gives the preloader a dso that is going to have a location. */
void locations__preload(struct locations *locations, struct dso *dso);
/* That of an address at which nothing was mapped. */
u32 locations__unmapped(struct locations *locations, unsigned int cpumode, u64 address);
/*
 * Appends locations for inlined frames, with consecutive ids and no index by address. Returns the
 * first id.
 */
u32 locations__add_frames(struct locations *locations, const struct location *frames, size_t count);

static inline const struct location *locations__get(const struct locations *locations, u32 id)
{
	return &locations->pages[id / LOCATIONS_PER_PAGE]->locations[id % LOCATIONS_PER_PAGE];
}

static inline struct dso *locations__dso(const struct locations *locations, u32 id)
{
	return locations__get(locations, id)->dso;
}

/* The location with its symbol. */
const struct location *locations__resolve(struct locations *locations, u32 id);
/* The one location that stands for all those with this one's name and symbol. */
u32 locations__of_function(struct locations *locations, u32 id);
/* A name that is stored in @dso, as it is shown: demangled and safe for a terminal. */
const char *locations__display_name(struct locations *locations, const struct dso *dso,
				    const char *stored);

/* The last three are for when no other thread uses the table. */

/* Resolves them all, which is several times faster than one by one. */
void locations__resolve_all(struct locations *locations);

/* How many locations the dso has. */
static inline size_t locations__count_in(const struct locations *locations, const struct dso *dso)
{
	return dso->index < locations->by_dso.len ? locations->by_dso.items[dso->index].len : 0;
}

/* Prefetches what locations__in() would read. */
static inline void locations__prefetch(const struct locations *locations, const struct dso *dso,
				       u64 address)
{
	if (locations__count_in(locations, dso))
		hashmap__prefetch(&locations->by_dso.items[dso->index], address);
}
