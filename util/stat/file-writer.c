// SPDX-License-Identifier: GPL-2.0-or-later
#include "stat/file-writer.h"

#include <stdio.h>

#include "data/records.h"
#include "stat/file-format.h"
#include "synthesize/tracing-data.h"

#define MAX_THREADS ((UINT16_MAX - 16) / (sizeof(u64) + STAT_THREAD_NAME_SIZE))
#define CPU_MAP_AS_LIST 0

/* One id stands for all the counters of an event, and an unsupported event has one too. */
static u64 id_of(const struct event *event)
{
	return event->index + 1;
}

static void copy_events(struct stat_file_writer *file, const struct selection *selection)
{
	vec__for_each(original, &selection->events.all) {
		struct perf_event_attr attr = (*original)->attr;

		/* perf refuses several events that a sample could not tell apart. */
		attr.sample_type = PERF_SAMPLE_IDENTIFIER;

		struct event *event = event_list__add(&file->events, &attr);

		event__set_name(event, (*original)->name);
		event_list__add_id(&file->events, event, id_of(event));
	}
}

static void add_update(struct buf *out, const struct event *event, u64 kind, const void *value,
		       size_t size)
{
	size_t start = record__start(out, RECORD_EVENT_UPDATE, 0);

	buf__u64(out, kind);
	buf__u64(out, id_of(event));
	buf__add(out, value, size);
	record__finish(out, start);
}

static void add_units(struct buf *out, const struct selection *selection)
{
	vec__for_each(event, &selection->events.all) {
		const struct event_options *options = &selection->options.items[(*event)->index];

		if (options->unit)
			add_update(out, *event, STAT_UPDATE_UNIT, options->unit,
				   strlen(options->unit) + 1);
		if (options->scale)
			add_update(out, *event, STAT_UPDATE_SCALE, &options->scale,
				   sizeof(options->scale));
	}
}

static void add_thread_map(struct stat_file_writer *file, const struct count_scope *scope,
			   struct buf *out)
{
	size_t start = record__start(out, STAT_RECORD_THREAD_MAP, 0);
	const int_vec *tids = &scope->target->tids;

	buf__u64(out, tids->len);
	vec__for_each(tid, tids) {
		const char *known = hashmap__get_pointer(&scope->thread_names, *tid);
		char name[STAT_THREAD_NAME_SIZE] = {};

		snprintf(name, sizeof(name), "%s", known ?: "");
		buf__u64(out, *tid);
		buf__add(out, name, sizeof(name));
		hashmap__set(&file->thread_numbers, *tid, tid - tids->items + 1);
	}
	record__finish(out, start);
}

static void add_u16(struct buf *out, u16 value)
{
	buf__add(out, &value, sizeof(value));
}

/* The counters of tasks are on the one CPU -1. */
static void add_cpu_map(const struct target *target, struct buf *out)
{
	size_t start = record__start(out, STAT_RECORD_CPU_MAP, 0);
	const int_vec *cpus =
		target->tids.items[0] == -1 ? &target->cpus : &(int_vec){ (int[]){ -1 }, 1, 1 };

	add_u16(out, CPU_MAP_AS_LIST);
	add_u16(out, cpus->len);
	vec__for_each(cpu, cpus)
		add_u16(out, *cpu);
	record__finish(out, start);
}

static void add_config(const struct count_scope *scope, u64 interval_ms, struct buf *out)
{
	size_t start = record__start(out, STAT_RECORD_CONFIG, 0);
	const u64 values[STAT_CONFIG_COUNT] = {
		[STAT_CONFIG_AGGREGATION] = aggregation__code(scope->aggregation),
		[STAT_CONFIG_INTERVAL] = interval_ms,
		[STAT_CONFIG_SCALE] = scope->scale,
	};

	buf__u64(out, STAT_CONFIG_COUNT);
	for (u64 tag = 0; tag < STAT_CONFIG_COUNT; tag++) {
		buf__u64(out, tag);
		buf__u64(out, values[tag]);
	}
	record__finish(out, start);
}

static struct error *add_features(struct buf *features, const struct count_scope *scope)
{
	/* Only its presence matters. */
	buf__u64(&features[STAT_FEATURE], 0);
	vec__for_each(options, &scope->selection->options)
		if (options->tracepoint)
			return tracing_data__synthesize(scope->selection,
							&features[FEATURE_TRACING_DATA]);
	return NULL;
}

struct error *stat_file_writer__check(const struct target *target)
{
	if (target->tids.len > MAX_THREADS)
		return error__new("a file of counts holds at most %zu threads, not %zu",
				  MAX_THREADS, target->tids.len);
	return NULL;
}

struct error *stat_file_writer__begin(struct stat_file_writer *file,
				      const struct count_scope *scope, u64 interval_ms)
{
	AUTO_BUF struct buf out = {};

	copy_events(file, scope->selection);
	TRY(add_features(file->writer->features, scope));
	TRY(writer__begin(file->writer, &file->events));
	add_units(&out, scope->selection);
	add_thread_map(file, scope, &out);
	add_cpu_map(scope->target, &out);
	add_config(scope, interval_ms, &out);
	TRY(writer__add(file->writer, out.data, out.len));
	return writer__publish(file->writer, false);
}

struct error *stat_file_writer__add_round(struct stat_file_writer *file,
					  const reading_vec *readings, u64 time, bool is_interval)
{
	AUTO_BUF struct buf out = {};
	size_t start;

	vec__for_each(reading, readings) {
		start = record__start(&out, STAT_RECORD_COUNT, 0);
		buf__u64(&out, id_of(reading->event));
		buf__u32(&out, reading->cpu);
		buf__u32(&out, hashmap__get(&file->thread_numbers, reading->tid) - 1);
		buf__add(&out, &reading->total, sizeof(reading->total));
		record__finish(&out, start);
	}
	start = record__start(&out, STAT_RECORD_ROUND, 0);
	buf__u64(&out, is_interval ? STAT_ROUND_INTERVAL : STAT_ROUND_FINAL);
	buf__u64(&out, time);
	record__finish(&out, start);
	return writer__add(file->writer, out.data, out.len);
}

void stat_file_writer__free(struct stat_file_writer *file)
{
	event_list__free(&file->events);
	hashmap__free(&file->thread_numbers);
}
