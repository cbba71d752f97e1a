/* SPDX-License-Identifier: GPL-2.0-or-later */
/* The core, die, socket and node of each CPU, by which counts are aggregated. */
#pragma once

#include "base/cursor.h"
#include "base/error.h"
#include "base/vec.h"

enum aggregation {
	AGGREGATE_ALL,
	PER_CPU,
	PER_THREAD,
	PER_CORE,
	PER_DIE,
	PER_SOCKET,
	PER_NODE,
};

struct cpu_position {
	bool is_online;
	int socket, die, core, node;
};

/* By CPU number. The caller frees it with vec__free(). */
typedef VEC(struct cpu_position) cpu_topology;

static inline bool aggregation__needs_topology(enum aggregation aggregation)
{
	return aggregation >= PER_CORE;
}

/* Of this machine. It fails unless all @cpus are known. */
struct error *cpu_topology__read(cpu_topology *topology, const int_vec *cpus);
/* From the features of a perf.data. It fails unless they have what @level needs. */
struct error *cpu_topology__decode(cpu_topology *topology, const struct cursor *features,
				   enum aggregation level);
/* Orders two CPUs by their core, die, socket or node. It is 0 if they share it. */
int cpu_topology__compare(const cpu_topology *topology, enum aggregation level, int a, int b);
/* The lowest CPU that shares that with @cpu. */
int cpu_topology__first(const cpu_topology *topology, enum aggregation level, int cpu);
