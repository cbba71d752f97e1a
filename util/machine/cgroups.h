/* SPDX-License-Identifier: GPL-2.0-or-later */
/* What CGROUP and NAMESPACES records say of a recording's cgroups. It starts zeroed. */
#pragma once

#include "base/intern.h"
#include "data/event.h"

struct namespace_id {
	u64 device, inode;
};

struct cgroups {
	struct intern_table values;
	struct hashmap paths, namespaces; /* by a cgroup's id and by tid: a value's id plus one */
};

/* Applies a record of either type. Returns false if it is too short. */
bool cgroups__apply(struct cgroups *cgroups, const struct record *record);
/* NULL if it is unknown. */
const char *cgroups__path(const struct cgroups *cgroups, u64 id);
/* The cgroup namespace of a thread; zeroes if it is unknown. */
struct namespace_id cgroups__namespace(const struct cgroups *cgroups, s32 tid);
void cgroups__free(struct cgroups *cgroups);
