// SPDX-License-Identifier: GPL-2.0-or-later
#include "analysis/topology.h"

#include <glob.h>

#include "base/text.h"
#include "data/features.h"
#include "sys/cpus.h"

#define NODE_DIR "/sys/devices/system/node/node"
#define CPU_DIRS "/sys/devices/system/cpu/cpu[0-9]*"
#define BY_FIRST_CPU (-1)

static void add_group(struct hashmap *groups, const char *list, s64 id)
{
	AUTO_VEC int_vec cpus = {};

	if (!list || failed(cpus__parse(list, &cpus)))
		return;
	vec__for_each(cpu, &cpus)
		hashmap__set(groups, *cpu, (id == BY_FIRST_CPU ? cpus.items[0] : id) + 1);
}

static void read_lists(struct hashmap *groups, struct cursor *feature)
{
	for (u32 count = cursor__u32(feature); count && !feature->overrun; count--)
		add_group(groups, feature__read_string(feature), BY_FIRST_CPU);
}

static void read_nodes(struct hashmap *nodes, struct cursor feature)
{
	for (u32 count = cursor__u32(&feature); count && !feature.overrun; count--) {
		u32 node = cursor__u32(&feature);

		cursor__bytes(&feature, 2 * sizeof(u64)); /* its total and free memory */
		add_group(nodes, feature__read_string(&feature), node);
	}
}

static void read_sysfs(struct hashmap *groups, const char *pattern)
{
	glob_t paths = {};

	if (groups->len || glob(pattern, 0, NULL, &paths))
		return;
	for (size_t i = 0; i < paths.gl_pathc; i++) {
		AUTO_BUF struct buf text = {};
		const char *node;

		if (!failed(file__read(paths.gl_pathv[i], &text)))
			add_group(groups, text__trim(buf__string(&text)),
				  skip_prefix(paths.gl_pathv[i], NODE_DIR, &node) ?
					  strtol(node, NULL, 10) :
					  BY_FIRST_CPU);
	}
	globfree(&paths);
}

void topology__read(struct topology *topology, const struct recording *recording)
{
	struct cursor siblings = recording->features[FEATURE_CPU_TOPOLOGY];

	read_lists(&topology->packages, &siblings);
	read_lists(&topology->cores, &siblings);
	read_nodes(&topology->nodes, recording->features[FEATURE_NUMA_TOPOLOGY]);
	if (!recording__is_from_this_host(recording))
		return;
	read_sysfs(&topology->packages, CPU_DIRS "/topology/core_siblings_list");
	read_sysfs(&topology->cores, CPU_DIRS "/topology/thread_siblings_list");
	read_sysfs(&topology->nodes, NODE_DIR "[0-9]*/cpulist");
}

void topology__free(struct topology *topology)
{
	hashmap__free(&topology->nodes);
	hashmap__free(&topology->packages);
	hashmap__free(&topology->cores);
}
