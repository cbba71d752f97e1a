/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * The build-id cache, in perf's layout. An entry is the folder ROOT/ORIGIN/BUILD-ID, where ORIGIN
 * is the path that the binary had, and ROOT/.build-id/XX/REST is a link to it. Every file appears
 * whole or not at all.
 */
#pragma once

#include <time.h>

#include "base/arena.h"
#include "elf/file.h"

/* The files that an entry may hold. */
#define CACHE_ELF "elf"
#define CACHE_DEBUG "debug"
#define CACHE_VDSO "vdso"
#define CACHE_KALLSYMS "kallsyms" /* a module's has offsets from its start for addresses */
#define CACHE_PROBES "probes"

#define CACHE_LINKS ".build-id"
#define CACHE_KCORE "[kernel.kcore]"
/* Under an origin: the later of the files that have had that path and one build-id. */
#define CACHE_VARIANTS ".variants"
/* What perf has no place for. */
#define CACHE_PRIVATE ".kperf"
/* Indexes of DWARF by build-id. They can always be made again. */
#define CACHE_INDEXES CACHE_PRIVATE "/index"
/* Entries that are being written or removed; see staging.h. */
#define CACHE_STAGING CACHE_PRIVATE "/drafts"
/* The symbols of generated code, by recording. */
#define CACHE_JIT CACHE_PRIVATE "/jit"

#define CACHE_IN_HOME ".debug"
#define CACHE_VARIABLE "PERF_BUILDID_DIR"

struct cache {
	char *root;		 /* NULL if there is nowhere to keep one */
	u64 max_size;		 /* 0 for no limit */
	struct timespec opened;	 /* by the clock that files' times come from */
	struct fetcher *fetcher; /* NULL unless debuginfod was asked for */
};

#define DEBUGINFOD_OPTION(urls)                                                                   \
	OPT_STRING(0, "debuginfod", urls, "urls",                                                 \
		   "fetch missing files from these servers, or $DEBUGINFOD_URLS", .fallback = "", \
		   .attached = true)

/* Refuses root a folder that another user can change. */
struct error *cache__check_root(const char *root);

/* These two are paths from the root, which the caller frees. The second is NULL without a link. */
char *cache__link_name(const struct build_id *id);
char *cache__linked_entry(const struct cache *cache, const struct build_id *id);

/* The path of the link for a build-id, which may not exist. The caller frees it. */
char *cache__link_path(const struct cache *cache, const struct build_id *id);

/* The path of an entry from the root, which the caller frees. */
char *cache__entry_name(const char *origin, const struct build_id *id);
/* The path or the "[NAME]" that an entry is for, in @arena. */
const char *cache__entry_origin(const char *entry, struct arena *arena);
