// SPDX-License-Identifier: GPL-2.0-or-later
#include "print/summary.h"

#include <time.h>

#include "data/attr.h"
#include "data/features.h"
#include "data/origin.h"
#include "print/machine-info.h"

static void print_string(const struct recording *recording, enum feature feature, const char *label,
			 struct buf *out)
{
	const char *text = recording__string(recording, feature);

	if (!text)
		return;
	buf__printf(out, "# %s : ", label);
	buf__text(out, text);
	buf__putc(out, '\n');
}

static void print_layout(const struct recording *recording, struct buf *out)
{
	const struct file_header *header = &recording->header;
	char date[32] = "\n";

	ctime_r(&recording->stat.st_mtime, date);
	buf__printf(out, "# captured on    : %s# header version : %d\n", date,
		    header->magic != PERF_OLD_MAGIC);
	buf__printf(out, "# data offset    : %" PRIu64 "\n# data size      : %" PRIu64 "\n",
		    header->data.offset, header->data.size);
	buf__printf(out, "# feat offset    : %" PRIu64 "\n",
		    header->data.offset + header->data.size);
}

static void print_machine(const struct recording *recording, struct buf *out)
{
	struct cursor cpus = recording->features[FEATURE_CPU_COUNT];
	struct cursor memory = recording->features[FEATURE_TOTAL_MEMORY];
	u32 available = cursor__u32(&cpus), online = cursor__u32(&cpus);

	print_string(recording, FEATURE_HOSTNAME, "hostname", out);
	print_string(recording, FEATURE_OS_RELEASE, "os release", out);
	print_string(recording, FEATURE_VERSION, "perf version", out);
	print_string(recording, FEATURE_ARCH, "arch", out);
	if (!cpus.overrun)
		buf__printf(out, "# nrcpus online : %u\n# nrcpus avail : %u\n", online, available);
	print_string(recording, FEATURE_CPU_DESCRIPTION, "cpudesc", out);
	print_string(recording, FEATURE_CPU_ID, "cpuid", out);
	if (memory.left)
		buf__printf(out, "# total memory : %" PRIu64 " kB\n", cursor__u64(&memory));
}

static void print_label(const char *key, const char *value, struct buf *out)
{
	buf__printf(out, "# label : %s=", key);
	buf__text(out, value);
	buf__putc(out, '\n');
}

static void print_labels(const struct recording *recording, struct buf *out)
{
	struct origin origin = recording__origin(recording);

	if (origin.host && origin.host != recording__string(recording, FEATURE_HOSTNAME))
		print_label("host", origin.host, out);
	origin__for_each_label(label, &origin)
		print_label(label->key, label->value, out);
}

static void print_command_line(struct cursor words, struct buf *out)
{
	const char *word;

	if (!words.left)
		return;
	buf__puts(out, "# cmdline : ");
	for (u32 count = cursor__u32(&words); count && (word = feature__read_string(&words));
	     count--) {
		buf__text(out, word);
		buf__putc(out, ' ');
	}
	buf__putc(out, '\n');
}

static void print_event(const struct event *event, struct buf *out)
{
	buf__puts(out, "# event : name = ");
	buf__text(out, event->name);
	buf__puts(out, ", , id = {");
	vec__for_each(id, &event->ids)
		buf__printf(out, "%s %" PRIu64, id == event->ids.items ? "" : ",", *id);
	buf__puts(out, " }, ");
	attr__describe(&event->attr, " = ", out);
	buf__putc(out, '\n');
}

static void print_time(const char *label, u64 time, struct buf *out)
{
	buf__printf(out, "# time of %s sample : %" PRIu64 ".%06" PRIu64 "\n", label,
		    time / 1000000000, time / 1000 % 1000000);
}

void summary__header(const struct recording *recording, bool in_full, struct buf *out)
{
	buf__puts(out, "# ========\n");
	print_layout(recording, out);
	print_machine(recording, out);
	print_labels(recording, out);
	print_command_line(recording->features[FEATURE_COMMAND_LINE], out);
	vec__for_each(event, &recording->events.all)
		print_event(*event, out);
	machine_info__describe(recording, in_full, out);
	if (recording->last_time) {
		print_time("first", recording->first_time, out);
		print_time("last", recording->last_time, out);
		buf__printf(out, "# sample duration : %10.3f ms\n",
			    (double)(recording->last_time - recording->first_time) / 1e6);
	}
	buf__puts(out, "# ========\n#\n");
}

static void print_count(const char *name, u64 count, u64 total, struct buf *out)
{
	buf__printf(out, "%16s events: %10" PRIu64, name, count);
	if (total)
		buf__printf(out, "  (%4.1f%%)", 100.0 * (double)count / (double)total);
	buf__putc(out, '\n');
}

void summary__named_header(const struct recording *recording, bool in_full, struct buf *out)
{
	buf__puts(out, "# recording : ");
	buf__text(out, recording->path);
	buf__putc(out, '\n');
	summary__header(recording, in_full, out);
}

void summary__stats(const struct recording *recording, bool skips_empty, struct buf *out)
{
	buf__puts(out, "\nAggregated stats:\n");
	print_count("TOTAL", recording->total_count, 0, out);
	for (u32 type = 0; type < RECORD_TYPE_COUNT; type++)
		if (recording->counts[type] || (!skips_empty && record__type_name(type)))
			print_count(record__type_name(type) ?: "UNKNOWN", recording->counts[type],
				    recording->total_count, out);
	vec__for_each(event, &recording->events.all) {
		if (skips_empty && !(*event)->samples && !(*event)->lost_samples)
			continue;
		buf__text(out, (*event)->name);
		buf__puts(out, " stats:\n");
		print_count("SAMPLE", (*event)->samples, 0, out);
		if ((*event)->lost_samples)
			print_count("LOST_SAMPLES", (*event)->lost_samples, 0, out);
	}
}
