// SPDX-License-Identifier: GPL-2.0-or-later
#include "event/describe.h"

#include <sys/sysinfo.h>
#include <sys/utsname.h>
#include <unistd.h>

#include "base/clock.h"
#include "base/file.h"
#include "data/tracing.h"
#include "event/format-enums.h"

#define CPUINFO_FIRST_BLOCK 4096

static void describe_cpu(struct buf *out)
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

void describe__machine(struct buf *features, const char *const *command_line)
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
	describe_cpu(&features[FEATURE_CPU_DESCRIPTION]);
	buf__u64(&features[FEATURE_TOTAL_MEMORY], (u64)memory.totalram * memory.mem_unit / 1024);
	while (command_line[words])
		words++;
	buf__u32(&features[FEATURE_COMMAND_LINE], words);
	for (u32 i = 0; i < words; i++)
		feature__add_string(&features[FEATURE_COMMAND_LINE], command_line[i]);
}

void describe__clock(struct buf *features, int clock)
{
	struct timespec resolution = {};

	clock_getres(clock, &resolution);
	buf__u64(&features[FEATURE_CLOCK_RESOLUTION], resolution.tv_nsec);
	buf__u32(&features[FEATURE_CLOCK_DATA], 1); /* the version */
	buf__u32(&features[FEATURE_CLOCK_DATA], clock);
	buf__u64(&features[FEATURE_CLOCK_DATA], clock__read(CLOCK_REALTIME));
	buf__u64(&features[FEATURE_CLOCK_DATA], clock__read(clock));
}

struct error *describe__tracepoints(const struct selection *selection, struct buf *out)
{
	const struct tracefs *tracefs = &selection->tracefs;
	AUTO_ARENA struct arena arena = {};
	struct tracing_source source = {};
	struct error *err = NULL;

	vec__for_each(event, &selection->events.all) {
		const char *name = selection->wishes.items[(*event)->index].tracepoint;
		const char *format =
			name ? tracefs__read_event(tracefs, &arena, name, "format") : NULL;

		if (format)
			vec__push(&source.tracepoints,
				  { arena__copy(&arena, name, strcspn(name, ":")), format });
		else if (name && !err)
			err = error__new("cannot read the format of '%s' in %s", name,
					 tracefs->root);
	}
	if (source.tracepoints.len && !err) {
		source.header_page = tracefs__read(tracefs, &arena, "events/header_page") ?: "";
		source.header_event = tracefs__read(tracefs, &arena, "events/header_event") ?: "";
		source.printk_formats = tracefs__read(tracefs, &arena, "printk_formats") ?: "";
		format_enums__resolve(&source, &arena);
		tracing__encode(&source, out);
	}
	vec__free(&source.tracepoints);
	return err;
}
