/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Control groups, by their names in the hierarchy that has the perf_event controller. */
#pragma once

#include "base/arena.h"
#include "base/error.h"
#include "base/hashmap.h"
#include "base/vec.h"

/* Its directory, which may not exist. The caller frees it. */
char *cgroup__path(const char *name);
/* Moves the calling thread there, or with @whole_process all threads. */
struct error *cgroup__enter(const char *name, bool whole_process);
/* Whether that hierarchy is of version 2. */
bool cgroup__is_unified(void);

/* The names of cgroups by their ids. It starts zeroed. */
struct cgroup_names {
	struct hashmap by_id;
	struct arena arena;
};

/* Such as "/system.slice/cron.service". One that has been removed is named by its id. */
const char *cgroup_names__find(struct cgroup_names *names, u64 id);
/* Appends the sorted names of all that exist now. They belong to @names. */
void cgroup_names__list(struct cgroup_names *names, string_vec *all);
/* Adds all that exist now to ->by_id. */
void cgroup_names__read(struct cgroup_names *names);
void cgroup_names__free(struct cgroup_names *names);
