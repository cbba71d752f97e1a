/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Finds a JIT runtime's perf-PID.map and jitdump files, and saves them in the build-id cache. */
#pragma once

#include "binary/dso.h"

/*
 * Where a running process writes its map: the /tmp of its mount namespace, and its namespace pid.
 */
struct jit_process {
	char *dir; /* as a path in our mount namespace */
	char name[32];
	uid_t user;
	u64 started;	 /* CLOCK_REALTIME */
	bool is_foreign; /* the map is not at our /tmp/perf-PID.map */
};

#define AUTO_JIT_PROCESS GUARD(jit_process__free)

/* Returns false for a process that is gone, or that we may not look at. */
bool jit_process__find(struct jit_process *process, int pid);
/* Whether a map was left by an earlier process of that pid. */
bool jit_process__predates(const struct jit_process *process, const struct stat *map);
void jit_process__free(struct jit_process *process);

/* Opens a runtime's own file. Refuses a link, and an owner other than us, root or @user. */
struct error *jit__open_original(const char *path, uid_t user, int *fd, struct stat *st);
/* Refuses one that is too large to read. */
struct error *jit__check_size(const struct dso *dso, const char *path, const struct stat *st);

/* Where the cache keeps a recording's JIT files, from its root. The caller frees it. */
char *jit__cache_dir(const char *hostname, u64 first_sample_time);
/* The name that a dso's file has in there, as the first of its pid or not. The caller frees it. */
char *jit__saved_name(const struct dso *dso, bool is_first);
/* The path of that saved copy, or NULL. The caller frees it. */
char *jit__saved(const struct dso *dso, const struct dso_context *context);

/*
 * These give the saved copy, with what the runtime has added to the original since, or else the
 * original. They give nothing, with a warning, if that is not to be used.
 */
void jit__read_map(const struct dso *dso, const struct dso_context *context, struct buf *text);
void jit__map_dump(const struct dso *dso, const struct dso_context *context, struct mapping *file);
/* Saves what those would give in the cache, and likewise the process's jitdump. */
struct error *jit__save(const struct dso *dso, const struct dso_context *context);
