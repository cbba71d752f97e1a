// SPDX-License-Identifier: GPL-2.0-or-later
#include "data/topology.h"

#include "base/text.h"
#include "data/cpu-layout.h"
#include "sys/cpus.h"

#define BY_FIRST_CPU (-1)

static void add_group(struct hashmap *groups, const char *list, s64 id)
{
	AUTO_VEC int_vec cpus = {};

	if (!list || failed(cpus__parse(list, &cpus)))
		return;
	vec__for_each(cpu, &cpus)
		hashmap__set(groups, *cpu, (id == BY_FIRST_CPU ? cpus.items[0] : id) + 1);
}

static void add_layout(struct topology *topology, const struct cpu_layout *layout)
{
	vec__for_each(list, &layout->packages)
		add_group(&topology->packages, *list, BY_FIRST_CPU);
	vec__for_each(list, &layout->cores)
		add_group(&topology->cores, *list, BY_FIRST_CPU);
	vec__for_each(node, &layout->nodes)
		add_group(&topology->nodes, node->cpus, node->number);
	vec__for_each(cpu, &layout->cpus)
		if (cpu->socket >= 0)
			hashmap__set(&topology->sockets, cpu - layout->cpus.items,
				     cpu->socket + 1ULL);
}

void topology__read(struct topology *topology, const struct recording *recording)
{
	AUTO_CPU_LAYOUT struct cpu_layout layout = {};

	if (recording->features[FEATURE_CPU_TOPOLOGY].left ||
	    recording->features[FEATURE_NUMA_TOPOLOGY].left)
		cpu_layout__decode(&layout, recording->features);
	else if (recording->is_live || recording__is_from_this_host(recording))
		cpu_layout__read_sysfs(&layout);
	add_layout(topology, &layout);
}

struct error *topology__read_sockets(struct topology *topology, const struct recording *recording)
{
	TRY(recording__require(recording, PERF_SAMPLE_CPU,
			       "CPU, and so no socket. Record with --sample-cpu."));
	topology__read(topology, recording);
	return topology->sockets.len ?
		       NULL :
		       error__new("%s does not say which socket each CPU is in", recording->path);
}

struct error *topology__cpus_of_socket(const struct recording *recording, const char *text,
				       int_vec *cpus)
{
	AUTO_TOPOLOGY struct topology topology = {};
	u64 socket;

	if (!text__to_u64(text, &socket))
		return error__usage("--socket-filter takes a number, not '%s'", text);
	TRY(topology__read_sockets(&topology, recording));
	hashmap__for_each(entry, &topology.sockets)
		if (entry->value == socket + 1)
			vec__push(cpus, (int)entry->key);
	return cpus->len ? NULL :
			   error__new("the machine of %s has no socket %s", recording->path, text);
}

void topology__free(struct topology *topology)
{
	hashmap__free(&topology->sockets);
	hashmap__free(&topology->nodes);
	hashmap__free(&topology->packages);
	hashmap__free(&topology->cores);
}
