// SPDX-License-Identifier: GPL-2.0-or-later
#include "record/features.h"

#include <sys/sysinfo.h>
#include <sys/utsname.h>
#include <unistd.h>

#include "base/clock.h"
#include "base/text.h"
#include "data/cpu-layout.h"
#include "io/file.h"
#include "sys/pmu.h"

#define CPUINFO_FIRST_BLOCK 4096
#define ARM64_CPU_ID_PATH "/sys/devices/system/cpu/cpu0/regs/identification/midr_el1"

enum {
	CPU_MODEL_NAME,
	CPU_VENDOR,
	CPU_FAMILY,
	CPU_MODEL,
	CPU_STEPPING,
	CPU_KEY_COUNT
};

/* Cuts up the @text of /proc/cpuinfo, and finds the first value of each key. */
static void parse_cpuinfo(char *text, const char **values)
{
	static const char *const keys[CPU_KEY_COUNT] = { "model name", "vendor_id", "cpu family",
							 "model", "stepping" };

	for (char *line; (line = text__next_line(&text));) {
		const char *key = text__trim(strsep(&line, ":"));

		for (int i = 0; line && i < CPU_KEY_COUNT; i++)
			if (!values[i] && streq(key, keys[i]))
				values[i] = text__trim(line);
	}
}

/* perf kvm stat refuses a recording without the CPU's id. */
static void add_cpu(struct buf *features)
{
	char text[CPUINFO_FIRST_BLOCK] = {};
	const char *values[CPU_KEY_COUNT] = {};
	AUTO_CLOSE int fd = -1;
	struct stat st;

	/* The whole file takes long to print on a machine with many CPUs. */
	if (failed(file__open_regular("/proc/cpuinfo", &fd, &st)) ||
	    read(fd, text, sizeof(text) - 1) < 0)
		return;
	parse_cpuinfo(text, values);

	AUTO_FREE char *id =
		values[CPU_VENDOR] && values[CPU_FAMILY] && values[CPU_MODEL] &&
				values[CPU_STEPPING] ?
			xasprintf("%s,%s,%s,%s", values[CPU_VENDOR], values[CPU_FAMILY],
				  values[CPU_MODEL], values[CPU_STEPPING]) :
			file__read_text(ARM64_CPU_ID_PATH);

	if (values[CPU_MODEL_NAME])
		feature__add_string(&features[FEATURE_CPU_DESCRIPTION], values[CPU_MODEL_NAME]);
	if (id)
		feature__add_string(&features[FEATURE_CPU_ID], id);
}

/* Adds nothing if the PMU has none. */
static void add_capabilities(struct buf *feature, const char *pmu)
{
	AUTO_ARENA struct arena arena = {};
	AUTO_VEC string_vec names = {};

	pmu__list_capabilities(pmu, &arena, &names);
	if (names.len)
		buf__u32(feature, names.len);
	vec__for_each(name, &names) {
		AUTO_FREE char *value = pmu__capability(pmu, *name);

		feature__add_string(feature, *name);
		feature__add_string(feature, value ?: "");
	}
}

static void add_pmus(struct buf *features)
{
	AUTO_ARENA struct arena arena = {};
	AUTO_VEC string_vec pmus = {};
	AUTO_BUF struct buf types = {}, others = {};
	u32 type, type_count = 0, other_count = 0;

	pmu__list(&arena, &pmus);
	vec__for_each(pmu, &pmus) {
		size_t before = others.len;

		if (!pmu__type(*pmu, &type))
			continue;
		buf__u32(&types, type);
		feature__add_string(&types, *pmu);
		type_count++;
		add_capabilities(streq(*pmu, "cpu") ? &features[FEATURE_CPU_PMU_CAPABILITIES] :
						      &others,
				 *pmu);
		if (others.len > before) {
			feature__add_string(&others, *pmu);
			other_count++;
		}
	}
	if (type_count)
		buf__u32(&features[FEATURE_PMU_MAPPINGS], type_count);
	buf__add(&features[FEATURE_PMU_MAPPINGS], types.data, types.len);
	if (other_count)
		buf__u32(&features[FEATURE_PMU_CAPABILITIES], other_count);
	buf__add(&features[FEATURE_PMU_CAPABILITIES], others.data, others.len);
}

void features__add_host(struct buf *features, const char *const *command_line)
{
	struct utsname names = {};
	struct sysinfo memory = {};
	AUTO_CPU_LAYOUT struct cpu_layout layout = {};
	u32 words = 0;

	uname(&names);
	sysinfo(&memory);
	feature__add_string(&features[FEATURE_HOSTNAME], names.nodename);
	feature__add_string(&features[FEATURE_OS_RELEASE], names.release);
	feature__add_string(&features[FEATURE_VERSION], KPERF_SIGNATURE KPERF_VERSION);
	feature__add_string(&features[FEATURE_ARCH], names.machine);
	buf__u32(&features[FEATURE_CPU_COUNT], sysconf(_SC_NPROCESSORS_CONF));
	buf__u32(&features[FEATURE_CPU_COUNT], sysconf(_SC_NPROCESSORS_ONLN));
	add_cpu(features);
	cpu_layout__read_sysfs(&layout);
	cpu_layout__encode(&layout, features);
	add_pmus(features);
	buf__u64(&features[FEATURE_TOTAL_MEMORY], (u64)memory.totalram * memory.mem_unit / 1024);
	while (command_line[words])
		words++;
	buf__u32(&features[FEATURE_COMMAND_LINE], words);
	for (u32 i = 0; i < words; i++)
		feature__add_string(&features[FEATURE_COMMAND_LINE], command_line[i]);
}

void features__add_clock(struct buf *features, int clock)
{
	struct timespec resolution = {};

	clock_getres(clock, &resolution);
	buf__u64(&features[FEATURE_CLOCK_RESOLUTION], resolution.tv_nsec);
	buf__u32(&features[FEATURE_CLOCK_DATA], 1); /* the version */
	buf__u32(&features[FEATURE_CLOCK_DATA], clock);
	buf__u64(&features[FEATURE_CLOCK_DATA], clock__read(CLOCK_REALTIME));
	buf__u64(&features[FEATURE_CLOCK_DATA], clock__read(clock));
}
