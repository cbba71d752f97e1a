/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Makes up the records that say where the kernel and its modules are, and keeps them current. */
#pragma once

#include "base/intern.h"
#include "cache/cache.h"
#include "data/records.h"

/* It starts zeroed. */
struct kernel_maps {
	struct intern_table loaded;	/* the modules at the last look, by address and name */
	struct intern_table file_names; /* of the installed modules */
	string_vec file_paths;		/* by the id of the name */
	struct arena arena;
};

/* The cache, which may be NULL, spares the reading of all of kallsyms. */
void kernel_maps__describe_kernel(const struct record_maker *maker, const struct cache *cache);
/* Describes the modules that have been loaded since the last call. */
void kernel_maps__describe_modules(struct kernel_maps *maps, const struct record_maker *maker);
void kernel_maps__free(struct kernel_maps *maps);
