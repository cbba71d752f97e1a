// SPDX-License-Identifier: GPL-2.0-or-later
#include "sys/cpu-id.h"

#ifdef __x86_64__
#include <cpuid.h>
#endif
#include <unistd.h>

#include "io/file.h"
#include "sys/pmu.h"

#define CPUINFO_FIRST_BLOCK 4096
#define CPUID_TSC_LEAF 0x15
#define CPUID_FREQUENCY_LEAF 0x16

struct cpu_info cpu_info__read(struct arena *arena)
{
	static const char *const keys[] = { "model name", "vendor_id", "cpu family", "model",
					    "stepping" };
	char *text = arena__alloc(arena, CPUINFO_FIRST_BLOCK);
	const char *values[ARRAY_SIZE(keys)] = {};
	AUTO_CLOSE int fd = -1;
	struct stat st;

	/* The whole file takes long to print on a machine with many CPUs. */
	if (failed(file__open_regular("/proc/cpuinfo", &fd, &st)) ||
	    read(fd, text, CPUINFO_FIRST_BLOCK - 1) < 0)
		return (struct cpu_info){};
	for (char *line; (line = text__next_line(&text));) {
		const char *key = text__trim(strsep(&line, ":"));

		for (size_t i = 0; line && i < ARRAY_SIZE(keys); i++)
			if (!values[i] && streq(key, keys[i]))
				values[i] = text__trim(line);
	}
	if (!values[1] || !values[2] || !values[3] || !values[4])
		return (struct cpu_info){ .model_name = values[0] };
	return (struct cpu_info){ values[0], values[1], values[2], values[3], values[4] };
}

char *cpu_info__midr(int cpu)
{
	return file__read_text("%s/devices/system/cpu/cpu%d/regs/identification/midr_el1",
			       sysfs__root(), cpu);
}

/* The counter runs at a multiple of the crystal's rate, which is the CPU's base frequency. */
double cpu_info__tsc_frequency(void)
{
#ifdef __x86_64__
	unsigned int eax, ebx, ecx, edx;

	if (__get_cpuid(CPUID_TSC_LEAF, &eax, &ebx, &ecx, &edx) && eax && ebx && ecx)
		return (double)ecx * ebx / eax;
	if (__get_cpuid(CPUID_FREQUENCY_LEAF, &eax, &ebx, &ecx, &edx) && (u16)eax)
		return (u16)eax * 1e6;
#endif
	AUTO_ARENA struct arena arena = {};
	const char *rate = strstr(cpu_info__read(&arena).model_name ?: "", "@ ");

	return rate && ends_with(rate, "GHz") ? strtod(rate + 2, NULL) * 1e9 : 0;
}
