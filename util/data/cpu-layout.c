// SPDX-License-Identifier: GPL-2.0-or-later
#include "data/cpu-layout.h"

#include <unistd.h>

#include "base/hashmap.h"
#include "data/features.h"
#include "data/format.h"
#include "io/file.h"
#include "sys/cpus.h"

#define TOPOLOGY_FILE "/sys/devices/system/cpu/cpu%d/topology/%s"
#define NODE_DIR "/sys/devices/system/node/"
/* perf assumes it when it works out whether the ids of the CPUs follow the lists. */
#define LIST_ALIGNMENT 64

static s32 read_id(int cpu, const char *name)
{
	AUTO_FREE char *text = file__read_text(TOPOLOGY_FILE, cpu, name);

	return text ? (s32)strtol(text, NULL, 10) : -1;
}

/* Reads each list once, by its first CPU. */
static void read_lists(struct cpu_layout *layout, const char *name, string_vec *lists)
{
	AUTO_HASHMAP struct hashmap listed = {};

	for (int cpu = 0; cpu < (int)layout->cpus.len; cpu++) {
		AUTO_FREE char *list = hashmap__get(&listed, cpu) ?
					       NULL :
					       file__read_text(TOPOLOGY_FILE, cpu, name);
		AUTO_VEC int_vec siblings = {};

		if (!list || failed(cpus__parse(list, &siblings)))
			continue;
		vec__push(lists, arena__strdup(&layout->arena, list));
		vec__for_each(sibling, &siblings)
			hashmap__set(&listed, *sibling, true);
	}
}

static u64 read_kb(const char *meminfo, const char *label)
{
	const char *line = strstr(meminfo ?: "", label);

	return line ? strtoull(line + strlen(label), NULL, 10) : 0;
}

static void read_nodes(struct cpu_layout *layout)
{
	AUTO_FREE char *online = file__read_text(NODE_DIR "online");
	AUTO_VEC int_vec numbers = {};

	if (!online || failed(cpus__parse(online, &numbers)))
		return;
	vec__for_each(number, &numbers) {
		AUTO_FREE char *memory = file__read_text(NODE_DIR "node%d/meminfo", *number),
			       *cpus = file__read_text(NODE_DIR "node%d/cpulist", *number);

		vec__push(&layout->nodes,
			  { *number, read_kb(memory, "MemTotal:"), read_kb(memory, "MemFree:"),
			    arena__strdup(&layout->arena, cpus ?: "") });
	}
}

void cpu_layout__read_sysfs(struct cpu_layout *layout)
{
	for (int cpu = 0, count = (int)sysconf(_SC_NPROCESSORS_CONF); cpu < count; cpu++)
		vec__push(&layout->cpus, { read_id(cpu, "core_id"), read_id(cpu, "die_id"),
					   read_id(cpu, "physical_package_id") });
	read_lists(layout, "core_siblings_list", &layout->packages);
	read_lists(layout, "die_cpus_list", &layout->dies);
	read_lists(layout, "thread_siblings_list", &layout->cores);
	read_nodes(layout);
}

static void decode_lists(struct cursor *feature, string_vec *lists)
{
	const char *list;

	for (u32 count = cursor__u32(feature); count && (list = feature__read_string(feature));
	     count--)
		vec__push(lists, list);
}

void cpu_layout__decode(struct cpu_layout *layout, const struct cursor *features)
{
	struct cursor cpus = features[FEATURE_CPU_TOPOLOGY], count = features[FEATURE_CPU_COUNT],
		      nodes = features[FEATURE_NUMA_TOPOLOGY];

	decode_lists(&cpus, &layout->packages);
	decode_lists(&cpus, &layout->cores);
	for (struct cursor ids = cursor__take_array(&cpus, cursor__u32(&count), 8); ids.left;) {
		s32 core = (s32)cursor__u32(&ids);

		vec__push(&layout->cpus, { core, -1, (s32)cursor__u32(&ids) });
	}
	decode_lists(&cpus, &layout->dies);
	for (size_t i = 0; i < layout->cpus.len && layout->dies.len && cpus.left; i++)
		layout->cpus.items[i].die = (s32)cursor__u32(&cpus);
	for (u32 left = cursor__u32(&nodes); left && !nodes.overrun; left--) {
		struct numa_node node = { .number = cursor__u32(&nodes) };

		node.total_kb = cursor__u64(&nodes);
		node.free_kb = cursor__u64(&nodes);
		node.cpus = feature__read_string(&nodes);
		if (node.cpus)
			vec__push(&layout->nodes, node);
	}
}

static void encode_lists(const string_vec *lists, struct buf *feature)
{
	buf__u32(feature, lists->len);
	vec__for_each(list, lists)
		feature__add_padded_string(feature, *list, LIST_ALIGNMENT);
}

void cpu_layout__encode(const struct cpu_layout *layout, struct buf *features)
{
	struct buf *cpus = &features[FEATURE_CPU_TOPOLOGY],
		   *nodes = &features[FEATURE_NUMA_TOPOLOGY];

	if (!layout->packages.len)
		return;
	encode_lists(&layout->packages, cpus);
	encode_lists(&layout->cores, cpus);
	vec__for_each(cpu, &layout->cpus) {
		buf__u32(cpus, cpu->core);
		buf__u32(cpus, cpu->socket);
	}
	if (layout->dies.len) {
		encode_lists(&layout->dies, cpus);
		vec__for_each(cpu, &layout->cpus)
			buf__u32(cpus, cpu->die);
	}
	if (layout->nodes.len)
		buf__u32(nodes, layout->nodes.len);
	vec__for_each(node, &layout->nodes) {
		buf__u32(nodes, node->number);
		buf__u64(nodes, node->total_kb);
		buf__u64(nodes, node->free_kb);
		feature__add_string(nodes, node->cpus);
	}
}

void cpu_layout__free(struct cpu_layout *layout)
{
	vec__free(&layout->packages);
	vec__free(&layout->dies);
	vec__free(&layout->cores);
	vec__free(&layout->cpus);
	vec__free(&layout->nodes);
	arena__free(&layout->arena);
}
