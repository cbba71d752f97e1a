/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * Copies of the running kernel's code, in CACHE_KCORE/BUILD-ID/TIME. Each has kcore, kallsyms and
 * modules as perf's have, and a list of the modules' build-ids.
 */
#pragma once

#include "cache/cache.h"

#define KCORE_BUILD_IDS "build-ids"

/*
 * @kcore is /proc/kcore, or a copy of that directory's files. Gives the directory that has the
 * copy, which the caller frees. Unless @force is set, that may be an earlier one of the same kernel
 * and modules.
 */
struct error *kcore__store(const struct cache *cache, const char *kcore, bool force, char **dir,
			   bool *is_new);
/* Writes the three files of a copy of the kernel whose /proc is at @proc. */
struct error *kcore__copy(const char *proc, int dir);

/* The newest copy of a build, preferring one made when its text started at @start. NULL if none. */
char *kcore__find(const struct cache *cache, const struct build_id *id, u64 start);
/* Whether the copy in @dir says that it has this build of a module. */
bool kcore__has_module(const char *dir, const char *name, const struct build_id *id);
