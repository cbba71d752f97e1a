// SPDX-License-Identifier: GPL-2.0-or-later
#include "record/features.h"

#include <sys/sysinfo.h>
#include <sys/utsname.h>
#include <unistd.h>

#include "base/clock.h"
#include "base/text.h"
#include "data/cpu-layout.h"
#include "io/file.h"
#include "sys/cpu-id.h"
#include "sys/pmu.h"

/* perf kvm stat refuses a recording without the CPU's id. */
static void add_cpu(struct buf *features)
{
	AUTO_ARENA struct arena arena = {};
	struct cpu_info info = cpu_info__read(&arena);
	AUTO_FREE char *id = info.vendor ? xasprintf("%s,%s,%s,%s", info.vendor, info.family,
						     info.model, info.stepping) :
					   cpu_info__midr(0);

	if (info.model_name)
		feature__add_string(&features[FEATURE_CPU_DESCRIPTION], info.model_name);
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

static void add_core_kinds(struct buf *feature)
{
	AUTO_ARENA struct arena arena = {};
	AUTO_VEC string_vec cores = {};

	pmu__list_cores(&arena, &cores);
	if (cores.len < 2)
		return;
	buf__u32(feature, cores.len);
	vec__for_each(pmu, &cores) {
		AUTO_FREE char *cpus = pmu__cpus(*pmu);

		feature__add_string(feature, *pmu);
		feature__add_string(feature, cpus ?: "");
	}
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
	add_core_kinds(&features[FEATURE_HYBRID_TOPOLOGY]);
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
