// SPDX-License-Identifier: GPL-2.0-or-later
#include "record/features.h"

#include <sys/sysinfo.h>
#include <sys/utsname.h>
#include <unistd.h>

#include "base/clock.h"
#include "base/text.h"
#include "io/file.h"

#define CPUINFO_FIRST_BLOCK 4096

static void add_cpu_model(struct buf *out)
{
	char text[CPUINFO_FIRST_BLOCK] = {};
	AUTO_CLOSE int fd = -1;
	struct stat st;

	/* The whole file takes long to print on a machine with many CPUs. */
	if (failed(file__open_regular("/proc/cpuinfo", &fd, &st)) ||
	    read(fd, text, sizeof(text) - 1) < 0)
		return;
	for (char *rest = text, *line; (line = text__next_line(&rest));) {
		char *colon = strchr(line, ':');

		if (colon && starts_with(line, "model name")) {
			feature__add_string(out, text__trim(colon + 1));
			return;
		}
	}
}

void features__add_host(struct buf *features, const char *const *command_line)
{
	struct utsname names = {};
	struct sysinfo memory = {};
	u32 words = 0;

	uname(&names);
	sysinfo(&memory);
	feature__add_string(&features[FEATURE_HOSTNAME], names.nodename);
	feature__add_string(&features[FEATURE_OS_RELEASE], names.release);
	feature__add_string(&features[FEATURE_VERSION], KPERF_SIGNATURE KPERF_VERSION);
	feature__add_string(&features[FEATURE_ARCH], names.machine);
	buf__u32(&features[FEATURE_CPU_COUNT], sysconf(_SC_NPROCESSORS_CONF));
	buf__u32(&features[FEATURE_CPU_COUNT], sysconf(_SC_NPROCESSORS_ONLN));
	add_cpu_model(&features[FEATURE_CPU_DESCRIPTION]);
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
