/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * Pairs the allocations of the page allocator with their frees, and totals them by caller and by
 * page. It starts zeroed but for the first members of ->held.
 */
#pragma once

#include "analysis/kmem/held.h"

#define PAGE_ORDERS 32

/* In the order of the summary's columns. */
enum migrate_type {
	UNMOVABLE,
	RECLAIMABLE,
	MOVABLE,
	HIGH_ATOMIC,
	CMA_OR_ISOLATED,
	MIGRATE_TYPES
};

/* It has no padding, so that it can be interned. */
struct page_key {
	u64 pfn; /* 0 in the table of callers */
	u64 gfp;
	u32 caller; /* a location */
	u16 order, migrate_type;
};

struct page_totals {
	struct page_key key;
	u64 call_site; /* the caller's address */
	u64 bytes, hits;
};

typedef VEC(struct page_totals) page_totals_vec;

struct gfp_name {
	u64 gfp;
	char *text; /* as the kernel prints it */
};

struct page_count {
	u64 requests, bytes;
};

struct pages {
	struct held_memory held;

	u64 page_size;
	bool has_old_types; /* before Linux 4.4, type 1 was reclaimable and 2 movable */
	struct frame_filter allocator_frames;
	page_totals_vec tables[KMEM_TABLES];
	struct intern_table keys[KMEM_TABLES];
	struct hashmap live; /* by first pfn: struct page_block */
	struct intern_table gfp_ids;
	VEC(struct gfp_name) gfp_names;

	struct page_count allocated, freed, paired, failed;
	u64 unfreed; /* allocations of which no part was freed */
	u64 by_order[PAGE_ORDERS][MIGRATE_TYPES];
};

/* Once the recording is open. */
void pages__init(struct pages *pages);
void pages__allocate(struct pages *pages, const struct hit *hit);
void pages__release(struct pages *pages, const struct hit *hit);
/* After the replay. With --live, the tables are then only of what is still held. */
void pages__finish(struct pages *pages);
void pages__free(struct pages *pages);

/* The fields that the two handlers read. */
/* clang-format off */
#define PAGE_FREE_FIELDS { { .name = "pfn" }, { .name = "order" } }
#define PAGE_ALLOC_FIELDS \
	{ { .name = "pfn" }, { .name = "order" }, { .name = "gfp_flags" }, { .name = "migratetype" } }
/* clang-format on */
