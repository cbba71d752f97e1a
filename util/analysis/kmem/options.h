/* SPDX-License-Identifier: GPL-2.0-or-later */
/* What kmem stat is asked to show. */
#pragma once

#include "base/vec.h"

enum kmem_allocator {
	KMEM_SLAB,
	KMEM_PAGE,
	KMEM_ALLOCATORS
};
enum kmem_table {
	KMEM_BY_CALLER,
	KMEM_BY_ADDRESS,
	KMEM_TABLES
};

enum kmem_key {
	KEY_PTR,
	KEY_CALLSITE,
	KEY_BYTES,
	KEY_HIT,
	KEY_PINGPONG,
	KEY_FRAG,
	KEY_PAGE,
	KEY_ORDER,
	KEY_MIGTYPE,
	KEY_GFP,
};

#define KMEM_KEY_NAMES                                                                            \
	VALUES("ptr", "callsite", "bytes", "hit", "pingpong", "frag", "page", "order", "migtype", \
	       "gfp")

struct kmem_options {
	bool allocators[KMEM_ALLOCATORS], tables[KMEM_TABLES];
	bool live, raw_addresses;
	u64 max_stack;
	u64 lines[KMEM_TABLES], held_lines;		/* 0 for all */
	const char *sort[KMEM_ALLOCATORS][KMEM_TABLES]; /* NULL for the usual order */
};
