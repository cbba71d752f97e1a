// SPDX-License-Identifier: GPL-2.0-or-later
#include "sys/cpus.h"

#include <unistd.h>

#include "io/file.h"

#define MAX_CPUS 65536

struct error *cpus__parse(const char *list, int_vec *cpus)
{
	AUTO_FREE bool *chosen = xcalloc(MAX_CPUS, sizeof(*chosen));
	AUTO_FREE char *copy = xstrdup(list);
	u64 highest = 0;

	for (char *rest = copy, *range; (range = strsep(&rest, ","));) {
		char *start = strsep(&range, "-");
		u64 first, last;

		start = text__trim(start);
		if (!text__to_u64(start, &first) ||
		    !text__to_u64(range ? text__trim(range) : start, &last) || first > last)
			return error__usage("'%s' is not a list of CPUs such as 0-3,8", list);
		if (last >= MAX_CPUS)
			return error__new("there is no CPU %" PRIu64, last);
		memset(chosen + first, true, last - first + 1);
		highest = max(highest, last);
	}
	for (u64 cpu = 0; cpu <= highest; cpu++)
		if (chosen[cpu])
			vec__push(cpus, (int)cpu);
	return NULL;
}

struct error *cpus__online(int_vec *cpus)
{
	AUTO_FREE char *list = file__read_text("/sys/devices/system/cpu/online");

	if (!list)
		list = xasprintf("0-%ld", sysconf(_SC_NPROCESSORS_ONLN) - 1);
	return cpus__parse(list, cpus);
}

struct error *cpus__choose(const char *list, int_vec *cpus)
{
	AUTO_VEC int_vec online = {};

	TRY(cpus__parse(list, cpus));
	TRY(cpus__online(&online));
	vec__for_each(cpu, cpus)
		if (!vec__contains(&online, *cpu))
			return error__new("CPU %d is offline or does not exist", *cpu);
	return NULL;
}

void cpus__allowed(int_vec *cpus)
{
	size_t size = CPU_ALLOC_SIZE(MAX_CPUS);
	AUTO_FREE cpu_set_t *set = xcalloc(1, size);

	sched_getaffinity(0, size, set);
	for (int cpu = 0; cpu < MAX_CPUS; cpu++)
		if (CPU_ISSET_S(cpu, size, set))
			vec__push(cpus, cpu);
}

bool cpus__bind(pthread_t thread, const int_vec *cpus)
{
	size_t size = CPU_ALLOC_SIZE(cpus->len ? *vec__last(cpus) + 1 : 1);
	AUTO_FREE cpu_set_t *set = xcalloc(1, size);

	vec__for_each(cpu, cpus)
		CPU_SET_S(*cpu, size, set);
	return pthread_setaffinity_np(thread, size, set) == 0;
}
