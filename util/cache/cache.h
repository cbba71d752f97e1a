/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * The build-id cache, in perf's layout. An entry is the folder ROOT/ORIGIN/BUILD-ID, where ORIGIN
 * is the path that the binary had, and ROOT/.build-id/XX/REST is a link to it. Every file appears
 * whole or not at all.
 */
#pragma once

#include "elf/file.h"

/* The files that an entry may hold. */
#define CACHE_ELF "elf"
#define CACHE_DEBUG "debug"
#define CACHE_VDSO "vdso"
#define CACHE_KALLSYMS "kallsyms" /* a module's has offsets from its start for addresses */
#define CACHE_PROBES "probes"

#define CACHE_LINKS ".build-id"
/* Indexes of DWARF by build-id. They can always be made again. */
#define CACHE_INDEXES ".kperf/index"

struct cache {
	char *root; /* NULL if there is nowhere to keep one */
};

#define AUTO_CACHE GUARD(cache__close)

/* Decides where the cache is. Nothing is created until something is stored. */
struct error *cache__open(struct cache *cache);
void cache__close(struct cache *cache);

/* The path of the link for a build-id, which may not exist. The caller frees it. */
char *cache__link_path(const struct cache *cache, const struct build_id *id);
/* The path of a file of an entry, which the caller frees, or NULL if it is not there. */
char *cache__find(const struct cache *cache, const struct build_id *id, const char *file);
