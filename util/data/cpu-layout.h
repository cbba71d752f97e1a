/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * A machine's sockets, dies, cores and NUMA nodes, as sysfs shows them and as the features
 * HEADER_CPU_TOPOLOGY and HEADER_NUMA_TOPOLOGY keep them. It starts zeroed.
 */
#pragma once

#include "base/arena.h"
#include "base/buf.h"
#include "base/cursor.h"
#include "base/vec.h"

/* Each is -1 if it is unknown. */
struct cpu_ids {
	s32 core, die, socket;
};

struct numa_node {
	u32 number;
	u64 total_kb, free_kb;
	const char *cpus;
};

struct cpu_layout {
	string_vec packages, dies, cores; /* the CPUs of each, as a list such as 0-3,8 */
	VEC(struct cpu_ids) cpus;	  /* empty in old recordings */
	VEC(struct numa_node) nodes;
	struct arena arena;
};

#define AUTO_CPU_LAYOUT GUARD(cpu_layout__free)

void cpu_layout__read_sysfs(struct cpu_layout *layout);
/* Both arrays are by enum feature. The lists point into the features that were decoded. */
void cpu_layout__decode(struct cpu_layout *layout, const struct cursor *features);
void cpu_layout__encode(const struct cpu_layout *layout, struct buf *features);
void cpu_layout__free(struct cpu_layout *layout);
