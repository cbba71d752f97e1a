// SPDX-License-Identifier: GPL-2.0-or-later
#include "script/sample-json.h"

#include <time.h>

#include "data/features.h"
#include "output/json.h"
#include "replay/replay.h"

#define SCHEMA_VERSION 1

struct converter {
	struct session *session;
	struct sink *sink;
	struct json json;

	struct clock_data clock; /* zeroed, it leaves times as they are */
	VEC(struct record) records;
	u64 samples;
};

static void write_feature(struct json *json, const char *key, const struct recording *recording,
			  enum feature feature)
{
	const char *text = recording__string(recording, feature);

	if (text)
		json__string(json, key, text);
}

static void write_headers(struct json *json, const struct recording *recording)
{
	const struct file_header *header = &recording->header;
	struct cursor cpus = recording->features[FEATURE_CPU_COUNT];
	struct cursor words = recording->features[FEATURE_COMMAND_LINE];
	u32 available = cursor__u32(&cpus), online = cursor__u32(&cpus);
	char date[32] = "";
	struct tm parts;
	const char *word;

	if (gmtime_r(&recording->stat.st_mtime, &parts))
		strftime(date, sizeof(date), "%FT%TZ", &parts);
	json__begin_object(json, "headers");
	json__u64(json, "header-version", header->magic != PERF_OLD_MAGIC);
	json__string(json, "captured-on", date);
	json__u64(json, "data-offset", header->data.offset);
	json__u64(json, "data-size", header->data.size);
	json__u64(json, "feat-offset", header->data.offset + header->data.size);
	write_feature(json, "hostname", recording, FEATURE_HOSTNAME);
	write_feature(json, "os-release", recording, FEATURE_OS_RELEASE);
	write_feature(json, "arch", recording, FEATURE_ARCH);
	write_feature(json, "cpu-desc", recording, FEATURE_CPU_DESCRIPTION);
	write_feature(json, "cpuid", recording, FEATURE_CPU_ID);
	json__u64(json, "nrcpus-online", online);
	json__u64(json, "nrcpus-avail", available);

	struct cursor clock = recording->features[FEATURE_CLOCK_DATA];
	u32 clock_id = (cursor__u32(&clock), cursor__u32(&clock));
	struct clock_data times;

	if (feature__read_clock_data(recording->features[FEATURE_CLOCK_DATA], &times)) {
		json__u64(json, "clockid", clock_id);
		json__u64(json, "clock-time", times.time);
		json__u64(json, "real-time", times.wall_time);
	}
	write_feature(json, "perf-version", recording, FEATURE_VERSION);
	json__begin_array(json, "cmdline");
	for (u32 count = cursor__u32(&words); count && (word = feature__read_string(&words));
	     count--)
		json__string(json, NULL, word);
	json__end_array(json);
	json__end_object(json);
}

static void write_frame(struct converter *converter, u64 address, u32 id)
{
	const struct location *location = locations__resolve(&converter->session->locations, id);
	struct json *json = &converter->json;

	json__begin_object(json, NULL);
	json__hex(json, "ip", address);
	if (location->name) {
		json__string(json, "symbol", location->name);
		json__string(json, "dso", location->dso->short_name);
	}
	json__end_object(json);
}

/* The kernel's own chain, which starts with the sample's address again. */
static void write_callchain(struct converter *converter, const struct hit *hit)
{
	unsigned int cpumode = sample__cpumode(&hit->sample);
	struct cursor chain = hit->sample.callchain;

	json__begin_array(&converter->json, "callchain");
	write_frame(converter, hit->sample.ip, hit->location);
	for (size_t depth = 0; chain.left;) {
		u64 address = cursor__u64(&chain);

		if (callchain__switch_context(address, &cpumode) ||
		    (!depth++ && address == hit->sample.ip))
			continue;
		write_frame(converter, address,
			    resolver__locate(&converter->session->resolver, cpumode, address));
	}
	json__end_array(&converter->json);
}

static void write_time(struct converter *converter, u64 time)
{
	json__u64(&converter->json, "timestamp",
		  time ? clock_data__to_wall(&converter->clock, time) : 0);
}

static struct error *write_sample(void *state, const struct hit *hit)
{
	struct converter *converter = state;
	struct json *json = &converter->json;

	if (hit->record.type != PERF_RECORD_SAMPLE) {
		vec__push(&converter->records, hit->record);
		return NULL;
	}
	json__begin_object(json, NULL);
	write_time(converter, hit->sample.time);
	json__s64(json, "pid", hit->sample.pid);
	json__s64(json, "tid", hit->sample.tid);
	if (event__has(hit->sample.event, PERF_SAMPLE_CPU))
		json__s64(json, "cpu", hit->sample.cpu);
	json__string(json, "comm", hit__comm(hit));
	write_callchain(converter, hit);
	json__end_object(json);
	converter->samples++;
	sink__flush_if_full(converter->sink);
	return NULL;
}

static void write_task(struct json *json, s32 pid, s32 tid)
{
	json__s64(json, "pid", pid);
	json__s64(json, "tid", tid);
}

static void write_record(struct converter *converter, const struct record *record)
{
	bool is_family = record->type == PERF_RECORD_FORK || record->type == PERF_RECORD_EXIT;
	struct json *json = &converter->json;
	struct comm_record comm;
	struct task_record task;
	struct mmap_record map;

	json__begin_object(json, NULL);
	json__string(json, "type", record__type_name(record->type));
	write_time(converter, record->time);
	if (record->type == PERF_RECORD_COMM && comm_record__decode(record, &comm)) {
		write_task(json, comm.pid, comm.tid);
		json__string(json, "comm", comm.comm);
	} else if (is_family && task_record__decode(record, &task)) {
		write_task(json, task.pid, task.tid);
		json__s64(json, "ppid", task.parent_pid);
		json__s64(json, "ptid", task.parent_tid);
	} else if (mmap_record__decode(record, &map)) {
		write_task(json, map.pid, map.tid);
		json__hex(json, "start", map.start);
		json__hex(json, "size", map.size);
		json__hex(json, "offset", map.offset);
		json__string(json, "filename", map.path);
	}
	json__end_object(json);
	sink__flush_if_full(converter->sink);
}

static void converter__free(struct converter *converter)
{
	vec__free(&converter->records);
}

struct error *sample_json__write(struct session *session, struct sample_json_options options,
				 struct sink *sink, u64 *samples)
{
	const u64 records = 1 << PERF_RECORD_COMM | 1 << PERF_RECORD_FORK | 1 << PERF_RECORD_EXIT |
			    1 << PERF_RECORD_MMAP | 1 << PERF_RECORD_MMAP2;
	const struct handler handlers[] = {
		{ ANY_SAMPLE, write_sample, .records = options.adds_records ? records : 0 }, {}
	};
	const struct recording *recording = &session->recording;
	GUARD(converter__free)
	struct converter converter = { session, sink, .json = { &sink->out, .indented = true } };
	struct json *json = &converter.json;

	if (options.uses_wall_clock &&
	    !feature__read_clock_data(recording->features[FEATURE_CLOCK_DATA], &converter.clock))
		return error__new("%s does not tell the time of day. Record with -k.",
				  recording->path);
	json__begin_object(json, NULL);
	json__u64(json, "linux-perf-json-version", SCHEMA_VERSION);
	write_headers(json, recording);
	json__begin_array(json, "samples");
	TRY(replay__run(session, (struct consumer){ &converter, .handlers = handlers }));
	json__end_array(json);
	if (options.adds_records) {
		json__begin_array(json, "records");
		vec__for_each(record, &converter.records)
			write_record(&converter, record);
		json__end_array(json);
	}
	json__end_object(json);
	*samples = converter.samples;
	return NULL;
}
