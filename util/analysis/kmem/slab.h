/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * Pairs the allocations of kmalloc() and the slab caches with their frees, and totals them by call
 * site and by address. It starts zeroed but for the first members of ->held.
 */
#pragma once

#include "analysis/kmem/held.h"
#include "data/topology.h"

struct slab_totals {
	u64 address;   /* 0 in the table of callers */
	u64 call_site; /* of an address, that of its last allocation */
	u32 site;      /* the same as a location */
	u64 allocated, requested, hits, ping_pongs;
};

typedef VEC(struct slab_totals) slab_totals_vec;

struct slab_object {
	u64 time; /* of its allocation; 0 if the slot is free */
	u64 address, allocated, requested;
	u32 site, stack; /* indexes; in a free slot, the first is the next one plus one */
	s32 cpu;
	bool is_released; /* to RCU, which will free it */
};

#define SLAB_BATCH 64

struct slab {
	struct held_memory held;

	slab_totals_vec tables[KMEM_TABLES];
	u32_vec site_by_location;  /* into the first table, plus one */
	struct hashmap by_address; /* into the second table, plus one */
	VEC(struct slab_object) objects;
	struct hashmap live; /* by address: into ->objects, plus one */
	u32 free_slot;	     /* plus one */
	/* Events that are yet to be paired. The site tells a free from an allocation. */
	struct slab_object batch[SLAB_BATCH];
	size_t batched;
	struct topology topology;

	u64 requested, allocated, freed, freed_untraced;
	u64 allocations, failures, remote_allocations, frees, cross_cpu_frees;
	bool has_unknown_nodes;
};

void slab__allocate(struct slab *slab, const struct hit *hit);
void slab__release(struct slab *slab, const struct hit *hit);
/* For a hit of kvfree_call_rcu(). */
void slab__release_later(struct slab *slab, const struct hit *hit);
/* After the replay. With --live, the tables are then only of what is still held. */
void slab__finish(struct slab *slab);
void slab__free(struct slab *slab);

/* The fields that the first three read. */
/* clang-format off */
#define SLAB_FREE_FIELDS { { .name = "ptr" } }
#define SLAB_RCU_FIELDS { { .name = "ptr" }, { .name = "head" } }
#define SLAB_ALLOC_FIELDS                                                        \
	{ { .name = "ptr" }, { .name = "call_site" }, { .name = "bytes_req" },   \
	  { .name = "bytes_alloc" }, { "node", .is_optional = true } }
/* clang-format on */
