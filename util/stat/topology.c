// SPDX-License-Identifier: GPL-2.0-or-later
#include "stat/topology.h"

#include "data/cpu-layout.h"
#include "sys/cpus.h"

/* As in perf, a die or a socket that is unknown is number 0. */
static void add_layout(cpu_topology *topology, const struct cpu_layout *layout)
{
	vec__for_each(cpu, &layout->cpus)
		vec__push(topology, { cpu->core >= 0, max(cpu->socket, 0), max(cpu->die, 0),
				      .core = cpu->core });
	vec__for_each(node, &layout->nodes) {
		AUTO_VEC int_vec cpus = {};

		error__free(cpus__parse(node->cpus, &cpus));
		vec__for_each(cpu, &cpus)
			if ((size_t)*cpu < topology->len)
				topology->items[*cpu].node = (int)node->number;
	}
}

struct error *cpu_topology__read(cpu_topology *topology, const int_vec *cpus)
{
	AUTO_CPU_LAYOUT struct cpu_layout layout = {};

	cpu_layout__read_sysfs(&layout);
	add_layout(topology, &layout);
	vec__for_each(cpu, cpus)
		if ((size_t)*cpu >= topology->len || !topology->items[*cpu].is_online)
			return error__new("sysfs does not say which core CPU %d is in", *cpu);
	return NULL;
}

struct error *cpu_topology__decode(cpu_topology *topology, const struct cursor *features,
				   enum aggregation level)
{
	AUTO_CPU_LAYOUT struct cpu_layout layout = {};

	cpu_layout__decode(&layout, features);
	add_layout(topology, &layout);
	if (!topology->len)
		return error__new("it does not say which core and socket each CPU is in");
	if (level == PER_NODE && !layout.nodes.len)
		return error__new("it does not say which node each CPU is in");
	return NULL;
}

int cpu_topology__compare(const cpu_topology *topology, enum aggregation level, int a, int b)
{
	const struct cpu_position *x = &topology->items[a], *y = &topology->items[b];

	if (level == PER_NODE)
		return compare(x->node, y->node);
	if (x->socket != y->socket || level == PER_SOCKET)
		return compare(x->socket, y->socket);
	if (x->die != y->die || level == PER_DIE)
		return compare(x->die, y->die);
	return compare(x->core, y->core);
}

int cpu_topology__first(const cpu_topology *topology, enum aggregation level, int cpu)
{
	for (int other = 0; other < cpu; other++)
		if (topology->items[other].is_online &&
		    !cpu_topology__compare(topology, level, other, cpu))
			return other;
	return cpu;
}
