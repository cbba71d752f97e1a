/* SPDX-License-Identifier: GPL-2.0-or-later */
/* The CPUs in groups, each with the CPUs that a thread which serves it should run on. */
#pragma once

#include "base/error.h"
#include "base/vec.h"

struct cpu_group {
	int_vec members, affinity;
};

typedef VEC(struct cpu_group) cpu_group_vec;

/*
 * @spec is cpu, core, package or numa, which divide the CPUs that are @online, or
 * "MEMBERS/AFFINITY:...". Free @groups even on failure.
 */
struct error *cpu_groups__parse(cpu_group_vec *groups, const char *spec, const int_vec *online);
/* NULL if no group has it. */
const struct cpu_group *cpu_groups__find(const cpu_group_vec *groups, int cpu);
void cpu_groups__free(cpu_group_vec *groups);
