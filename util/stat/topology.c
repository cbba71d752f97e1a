// SPDX-License-Identifier: GPL-2.0-or-later
#include "stat/topology.h"

#include <unistd.h>

#include "data/features.h"
#include "io/file.h"
#include "sys/cpus.h"

#define SYSTEM "/sys/devices/system"

/* A level that the machine lacks has the id -1, or no file. */
static int read_id(int cpu, const char *name)
{
	AUTO_FREE char *text = file__read_text(SYSTEM "/cpu/cpu%d/topology/%s", cpu, name);
	u64 id;

	return text && text__to_u64(text, &id) ? (int)id : 0;
}

static void set_node(cpu_topology *topology, int node, const char *list)
{
	AUTO_VEC int_vec cpus = {};

	if (!list || failed(cpus__parse(list, &cpus)))
		return;
	vec__for_each(cpu, &cpus)
		if ((size_t)*cpu < topology->len)
			topology->items[*cpu].node = node;
}

void cpu_topology__read(cpu_topology *topology, const int_vec *online)
{
	AUTO_FREE char *node_list = file__read_text(SYSTEM "/node/online");
	AUTO_VEC int_vec nodes = {};
	long configured = sysconf(_SC_NPROCESSORS_CONF);

	vec__resize(topology, max(configured, *vec__last(online) + 1));
	vec__for_each(cpu, online)
		topology->items[*cpu] =
			(struct cpu_position){ true, read_id(*cpu, "physical_package_id"),
					       read_id(*cpu, "die_id"),
					       .core = read_id(*cpu, "core_id") };
	error__free(node_list ? cpus__parse(node_list, &nodes) : NULL);
	vec__for_each(node, &nodes) {
		AUTO_FREE char *list = file__read_text(SYSTEM "/node/node%d/cpulist", *node);

		set_node(topology, *node, list);
	}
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

static bool leads(const cpu_topology *topology, enum aggregation level, int cpu)
{
	return topology->items[cpu].is_online && cpu_topology__first(topology, level, cpu) == cpu;
}

static u64 node_memory(int node, const char *key)
{
	AUTO_FREE char *text = file__read_text(SYSTEM "/node/node%d/meminfo", node);
	const char *line = text ? strstr(text, key) : NULL;

	return line ? strtoull(line + strlen(key), NULL, 10) : 0;
}

/* A count, and then a list of CPUs for each core, die, socket or node. */
static void add_lists(struct buf *out, const cpu_topology *topology, enum aggregation level)
{
	int cpus = (int)topology->len;
	u32 count = 0;

	for (int cpu = 0; cpu < cpus; cpu++)
		count += leads(topology, level, cpu);
	buf__u32(out, count);
	for (int cpu = 0; cpu < cpus; cpu++) {
		AUTO_BUF struct buf list = {};
		int node = topology->items[cpu].node;

		if (!leads(topology, level, cpu))
			continue;
		for (int other = cpu; other < cpus; other++)
			if (topology->items[other].is_online &&
			    !cpu_topology__compare(topology, level, cpu, other))
				buf__printf(&list, "%s%d", list.len ? "," : "", other);
		if (level == PER_NODE) {
			buf__u32(out, node);
			buf__u64(out, node_memory(node, "MemTotal:"));
			buf__u64(out, node_memory(node, "MemFree:"));
		}
		feature__add_string(out, buf__string(&list));
	}
}

void cpu_topology__encode(const cpu_topology *topology, struct buf *features)
{
	struct buf *out = &features[FEATURE_CPU_TOPOLOGY], *counts = &features[FEATURE_CPU_COUNT];
	u32 online = 0;

	/* The first count says how many positions there are. */
	vec__for_each(cpu, topology)
		online += cpu->is_online;
	out->len = counts->len = features[FEATURE_NUMA_TOPOLOGY].len = 0;
	buf__u32(counts, topology->len);
	buf__u32(counts, online);
	add_lists(out, topology, PER_SOCKET);
	add_lists(out, topology, PER_CORE);
	vec__for_each(cpu, topology) {
		buf__u32(out, cpu->is_online ? cpu->core : -1);
		buf__u32(out, cpu->is_online ? cpu->socket : -1);
	}
	add_lists(out, topology, PER_DIE);
	vec__for_each(cpu, topology)
		buf__u32(out, cpu->is_online ? cpu->die : -1);
	add_lists(&features[FEATURE_NUMA_TOPOLOGY], topology, PER_NODE);
}

static void skip_lists(struct cursor *feature)
{
	for (u32 count = cursor__u32(feature); count && !feature->overrun; count--)
		feature__read_string(feature);
}

static struct error *decode_nodes(cpu_topology *topology, struct cursor feature)
{
	for (u32 count = cursor__u32(&feature); count && !feature.overrun; count--) {
		int node = (int)cursor__u32(&feature);

		cursor__bytes(&feature, 2 * sizeof(u64)); /* its total and free memory */
		set_node(topology, node, feature__read_string(&feature));
	}
	return feature.overrun ? error__new("it does not say which node each CPU is in") : NULL;
}

struct error *cpu_topology__decode(cpu_topology *topology, const struct cursor *features,
				   enum aggregation level)
{
	struct cursor counts = features[FEATURE_CPU_COUNT],
		      feature = features[FEATURE_CPU_TOPOLOGY];

	skip_lists(&feature);
	skip_lists(&feature);
	for (u32 count = cursor__u32(&counts); count && !feature.overrun; count--) {
		int core = (int)cursor__u32(&feature), socket = (int)cursor__u32(&feature);

		vec__push(topology, { core >= 0, .socket = max(socket, 0), .core = core });
	}
	if (feature.overrun)
		return error__new("it does not say which core and socket each CPU is in");
	/* Dies are optional. */
	skip_lists(&feature);
	vec__for_each(cpu, topology) {
		int die = (int)cursor__u32(&feature);

		cpu->die = max(die, 0);
	}
	return level == PER_NODE ? decode_nodes(topology, features[FEATURE_NUMA_TOPOLOGY]) : NULL;
}
