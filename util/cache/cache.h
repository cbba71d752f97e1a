/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * The build-id cache, in perf's layout. An entry is the directory ROOT/ORIGIN/BUILD-ID, where
 * ORIGIN is the path that the binary had, and ROOT/.build-id/XX/REST is a symlink to it. Every file
 * is created atomically. This module has the names and paths; open.h makes a struct cache.
 */
#pragma once

#include <time.h>

#include "base/arena.h"
#include "base/intern.h"
#include "elf/file.h"

/* The files that an entry may hold. */
#define CACHE_ELF "elf"
#define CACHE_DEBUG "debug"
#define CACHE_VDSO "vdso"
#define CACHE_KALLSYMS "kallsyms" /* in a module's entry, addresses are offsets from its start */
#define CACHE_PROBES "probes"
/* With the build-id of a dwz file after it: an empty file, which says that the DWARF needs that. */
#define CACHE_NEEDS_SHARED "dwz-"

#define CACHE_LINKS ".build-id"
#define CACHE_KCORE "[kernel.kcore]"
/* Under an origin: further files with the same path and build-id; see variants.h. */
#define CACHE_VARIANTS ".variants"
/* kperf's own files, which perf's layout does not have. */
#define CACHE_PRIVATE ".kperf"
/* Indexes of DWARF by build-id. They can always be made again. */
#define CACHE_INDEXES CACHE_PRIVATE "/index"
/* By build-id, the other paths that something was stored for; see aliases.h. */
#define CACHE_ALIASES CACHE_PRIVATE "/aliases"
/* Entries that are being written or removed; see staging.h. */
#define CACHE_STAGING CACHE_PRIVATE "/drafts"
/* perf-PID.map and jitdump files, by recording. */
#define CACHE_JIT CACHE_PRIVATE "/jit"

#define CACHE_IN_HOME ".debug"
#define CACHE_VARIABLE "PERF_BUILDID_DIR"

/* What a dry run would have done. It starts zeroed. */
struct cache_preview {
	struct intern_table lines;
	u64 size; /* of what it would have stored */
};

struct cache {
	char *root;		 /* NULL if there is nowhere to keep one */
	u64 max_size;		 /* 0 for no limit */
	struct timespec opened;	 /* by CLOCK_REALTIME_COARSE, like st_mtim */
	struct fetcher *fetcher; /* NULL unless debuginfod was asked for */
	/* If it is set, nothing is stored, removed or marked as used, and one thread uses the
	 * cache. */
	struct cache_preview *preview;
	bool skips_privacy; /* privacy__protect_cache() does nothing; may be set before it is opened
			     */
};

#define DEBUGINFOD_OPTION(urls)                                                                   \
	OPT_STRING(0, "debuginfod", urls, "urls",                                                 \
		   "fetch missing files from these servers, or $DEBUGINFOD_URLS", .fallback = "", \
		   .attached = true)

/* Fails if the effective user is root and another user can change the directory. */
struct error *cache__check_root(const char *root);

/* Adds a line such as "Would add ID PATH", once. @part, which may be NULL, is a file of an entry.
 */
void cache_preview__add(struct cache_preview *preview, const char *verb, const char *id,
			const char *path, const char *part);

/* These two are paths from the root, which the caller frees. The second is NULL without a link. */
char *cache__link_name(const struct build_id *id);
char *cache__linked_entry(const struct cache *cache, const struct build_id *id);

/* The path of the link for a build-id, which may not exist. The caller frees it. */
char *cache__link_path(const struct cache *cache, const struct build_id *id);

/* The path of an entry from the root, which the caller frees. */
char *cache__entry_name(const char *origin, const struct build_id *id);
/* The path or the "[NAME]" that an entry is for, in @arena. */
const char *cache__entry_origin(const char *entry, struct arena *arena);
