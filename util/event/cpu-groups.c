// SPDX-License-Identifier: GPL-2.0-or-later
#include "event/cpu-groups.h"

#include <glob.h>

#include "io/file.h"
#include "sys/cpus.h"

/* The file in a CPU's directory that lists the CPUs which share this with it. */
static const struct {
	const char *name, *list;
} levels[] = {
	{ "cpu", NULL },
	{ "core", "topology/thread_siblings_list" },
	{ "package", "topology/core_siblings_list" },
	{ "numa", "node[0-9]*/cpulist" },
};

const struct cpu_group *cpu_groups__find(const cpu_group_vec *groups, int cpu)
{
	vec__for_each(group, groups)
		if (vec__contains(&group->members, cpu))
			return group;
	return NULL;
}

/* A kernel without NUMA has no nodes, and then all CPUs are alike. */
static struct error *read_siblings(int cpu, const char *list, int_vec *siblings)
{
	AUTO_FREE char *pattern = xasprintf("/sys/devices/system/cpu/cpu%d/%s", cpu, list);
	GUARD(globfree) glob_t paths = {};
	AUTO_FREE char *text =
		glob(pattern, 0, NULL, &paths) ? NULL : file__read_text("%s", paths.gl_pathv[0]);

	return text ? cpus__parse(text, siblings) : cpus__online(siblings);
}

static struct error *divide(cpu_group_vec *groups, const char *list, const int_vec *online)
{
	vec__for_each(cpu, online) {
		if (cpu_groups__find(groups, *cpu))
			continue;

		struct cpu_group *group = vec__push(groups, {});

		if (list)
			TRY(read_siblings(*cpu, list, &group->members));
		else
			vec__push(&group->members, *cpu);
		vec__for_each(member, &group->members)
			vec__push(&group->affinity, *member);
	}
	return NULL;
}

static struct error *add_group(cpu_group_vec *groups, char *text, const int_vec *online)
{
	struct cpu_group *group = vec__push(groups, {});
	const char *members = strsep(&text, "/");
	bool has_online = false;

	if (!text)
		return error__usage("'%s' is not cpu, core, package, numa or CPUS/CPUS", members);
	TRY(cpus__parse(members, &group->members));
	TRY(cpus__parse(text, &group->affinity));
	vec__for_each(cpu, &group->members) {
		if (cpu_groups__find(groups, *cpu) != group)
			return error__usage("CPU %d is given to two threads", *cpu);
		has_online |= vec__contains(online, *cpu);
	}
	return has_online ? NULL : error__new("none of the CPUs %s is online", members);
}

struct error *cpu_groups__parse(cpu_group_vec *groups, const char *spec, const int_vec *online)
{
	AUTO_FREE char *copy = xstrdup(spec);

	for (size_t i = 0; i < ARRAY_SIZE(levels); i++)
		if (strcasecmp(*spec ? spec : "cpu", levels[i].name) == 0)
			return divide(groups, levels[i].list, online);
	for (char *rest = copy, *group; (group = strsep(&rest, ":"));)
		TRY(add_group(groups, group, online));
	return NULL;
}

void cpu_groups__free(cpu_group_vec *groups)
{
	vec__for_each(group, groups) {
		vec__free(&group->members);
		vec__free(&group->affinity);
	}
	vec__free(groups);
}
