// SPDX-License-Identifier: GPL-2.0-or-later
#include "stat/report.h"

#include <math.h>
#include <unistd.h>

#include "base/intern.h"
#include "data/features.h"
#include "io/log.h"
#include "stat/file-format.h"
#include "stat/metric-lines.h"
#include "stat/print.h"

#define MAX_CPU UINT16_MAX

struct stat_report {
	struct recording *recording;
	const enum aggregation *chosen;
	const struct count_layout *layout;

	/* As a live count would have them. The events are the recording's. */
	struct selection selection;
	struct target target;
	struct count_scope scope;
	struct results counts;
	string_vec title;
	reading_vec readings;
	struct intern_table counters; /* the keys of those, in their order */
	u64 aggregation_code;
	bool is_renumbered; /* that code is one of a later release than perf 6.1 */
	bool has_intervals;
	u64 rounds, last_time;
};

static void stat_report__free(struct stat_report *report)
{
	results__free(&report->counts);
	count_scope__free(&report->scope);
	target__free(&report->target);
	vec__free(&report->selection.options);
	vec__free(&report->title);
	vec__free(&report->readings);
	intern__free(&report->counters);
}

static void read_update(struct stat_report *report, struct cursor *body)
{
	u64 kind = cursor__u64(body);
	const struct event *event = event_list__find(&report->recording->events, cursor__u64(body));
	struct event_options *options =
		event ? &report->selection.options.items[event->index] : NULL;

	if (options && kind == STAT_UPDATE_UNIT) {
		options->unit = cursor__string(body);
	} else if (options && kind == STAT_UPDATE_SCALE) {
		u64 bits = cursor__u64(body);

		memcpy(&options->scale, &bits, sizeof(bits));
		options->scale = isfinite(options->scale) ? options->scale : 0;
	}
}

static void read_threads(struct stat_report *report, struct cursor *body)
{
	for (u64 count = cursor__u64(body); count && !body->overrun; count--) {
		int tid = (int)cursor__u64(body);
		char name[STAT_THREAD_NAME_SIZE + 1] = {};

		cursor__copy(body, name, STAT_THREAD_NAME_SIZE);
		vec__push(&report->target.tids, tid);
		if (*name)
			count_scope__name_thread(&report->scope, tid, name);
	}
}

/*
 * The releases of perf that write more settings have put caches, and then clusters, after dies. So
 * 6 is for threads or for cores, and 4 and 5 are mostly for places that the file does not describe.
 */
static enum aggregation decode_aggregation(const struct stat_report *report)
{
	u64 code = report->aggregation_code;

	if (!report->is_renumbered || code <= aggregation__code(PER_DIE)) {
		for (int kind = 0; kind <= PER_NODE; kind++)
			if (aggregation__code(kind) == code)
				return kind;
	} else if (code == 6) {
		return vec__contains(&report->target.cpus, -1) ? PER_THREAD : PER_CORE;
	} else if (code == 7) {
		return PER_THREAD;
	} else if (code == 8 || code == 9) {
		return PER_NODE;
	}
	log__warn(
		"%s was first shown by cache, by cluster or in an unknown way, and is summed here; -A shows each CPU",
		report->recording->path);
	return AGGREGATE_ALL;
}

static void read_config(struct stat_report *report, struct cursor *body)
{
	u64 count = cursor__u64(body);

	report->is_renumbered = count > STAT_CONFIG_COUNT;
	for (u64 i = 0; i < count && !body->overrun && !report->rounds; i++) {
		u64 tag = cursor__u64(body), value = cursor__u64(body);

		if (tag == STAT_CONFIG_INTERVAL)
			report->has_intervals = value;
		else if (tag == STAT_CONFIG_SCALE)
			report->scope.scale = value;
		else if (tag == STAT_CONFIG_AGGREGATION)
			report->aggregation_code = value;
	}
}

/* @thread is an index in the thread map. */
static struct counter_reading *total_of(struct stat_report *report, const struct event *event,
					int cpu, u32 thread)
{
	const u32 key[] = { event->index, cpu, thread };
	u32 index;

	if (intern__insert(&report->counters, key, sizeof(key), &index))
		vec__push(&report->readings,
			  { event, cpu, .tid = report->target.tids.items[thread] });
	return &report->readings.items[index].total;
}

static struct error *read_count(struct stat_report *report, struct cursor *body)
{
	u64 id = cursor__u64(body);
	const struct event *event = event_list__find(&report->recording->events, id);
	int cpu = (int)cursor__u32(body);
	u32 thread = cursor__u32(body);

	if ((id && !event) || thread >= report->target.tids.len || cpu < -1 || cpu > MAX_CPU)
		return error__new(
			"a count is of an event, a thread or a CPU that is not described");
	if (!report->rounds && !vec__contains(&report->target.cpus, cpu))
		vec__push(&report->target.cpus, cpu);
	/* See add_tool_events(). */
	if (!id)
		return NULL;

	struct counter_reading *total = total_of(report, event, cpu, thread);

	total->value = cursor__u64(body);
	total->enabled = cursor__u64(body);
	total->running = cursor__u64(body);
	return NULL;
}

/* perf 7 stores the counts of these without an id. Only duration_time is known, as the @time. */
static void add_tool_events(struct stat_report *report, u64 time)
{
	vec__for_each(each, &report->recording->events.all) {
		const struct event *event = *each;

		if (event->attr.type != STAT_TYPE_TOOL || event->ids.len ||
		    !report->target.cpus.len)
			continue;

		struct counter_reading *total =
			total_of(report, event, report->target.cpus.items[0], 0);

		if (event->attr.config == TOOL_DURATION) {
			report->selection.options.items[event->index].unit = "ns";
			*total = (struct counter_reading){ time, time, time };
		} else if (!report->rounds) {
			log__warn("perf has not stored the value of %s in %s", event->name,
				  report->recording->path);
		}
	}
}

static struct error *check_place(const struct count_scope *scope, const struct reading *reading)
{
	if (scope->aggregation == AGGREGATE_ALL || scope->aggregation == PER_THREAD)
		return NULL;
	if (reading->cpu < 0)
		return error__new("its counts are of tasks, not of CPUs; record with -a or -C");
	if (scope->aggregation != PER_CPU && (size_t)reading->cpu >= scope->topology.len)
		return error__new("it does not say where CPU %d is", reading->cpu);
	return NULL;
}

/* The first round tells which events were not counted. */
static struct error *start_results(struct stat_report *report)
{
	struct count_scope *scope = &report->scope;

	scope->aggregation = report->chosen ? *report->chosen : decode_aggregation(report);
	if (aggregation__needs_topology(scope->aggregation))
		TRY(cpu_topology__decode(&scope->topology, report->recording->features,
					 scope->aggregation));
	vec__for_each(options, &report->selection.options)
		options->unsupported = true;
	vec__for_each(reading, &report->readings)
		report->selection.options.items[reading->event->index].unsupported = false;
	if (report->layout->metric_only)
		metric_lines__warn_if_empty(&report->selection);
	return NULL;
}

static struct error *print_round(struct stat_report *report, struct cursor *body)
{
	AUTO_BUF struct buf out = {};

	cursor__u64(body); /* whether it is an interval, which the settings have said */

	u64 time = cursor__u64(body);

	if (body->overrun)
		return NULL;
	add_tool_events(report, time);
	TRY(report->rounds ? NULL : start_results(report));
	vec__for_each(reading, &report->readings)
		TRY(check_place(&report->scope, reading));
	results__add_run(&report->counts, &report->readings, time - min(time, report->last_time));
	if (report->has_intervals)
		count_print__interval(&out, report->layout, &report->counts, report->rounds, time);
	else
		count_print__totals(&out, report->layout, &report->counts,
				    (struct count_summary){ .command = report->title.items });
	results__clear(&report->counts);
	report->rounds++;
	report->last_time = time;
	return file__write_all(STDERR_FILENO, out.data, out.len, "standard error");
}

static struct error *read_record(struct stat_report *report, const struct record *record)
{
	struct cursor body = record->body;

	if (record->type == RECORD_EVENT_UPDATE)
		read_update(report, &body);
	else if (record->type == STAT_RECORD_THREAD_MAP)
		read_threads(report, &body);
	else if (record->type == STAT_RECORD_CONFIG)
		read_config(report, &body);
	else if (record->type == STAT_RECORD_COUNT)
		TRY(error__prefix(read_count(report, &body), "%s", report->recording->path));
	else if (record->type == STAT_RECORD_ROUND)
		TRY(error__prefix(print_round(report, &body), "%s", report->recording->path));
	return body.overrun ? recording__short_record_error(report->recording, record) : NULL;
}

/* As in perf, it is the recorder's whole command line. */
static void read_title(struct stat_report *report)
{
	struct cursor feature = report->recording->features[FEATURE_COMMAND_LINE];
	const char *word;

	for (u32 count = cursor__u32(&feature); count && (word = feature__read_string(&feature));
	     count--)
		vec__push(&report->title, word);
	if (!report->title.len)
		vec__push(&report->title, "pipe");
	vec__push(&report->title, NULL);
}

struct error *stat_report__print(struct recording *recording, const enum aggregation *aggregation,
				 const struct count_layout *layout)
{
	static const char *const a_command[] = { "", NULL };
	GUARD(stat_report__free)
	struct stat_report report = {
		recording,
		aggregation,
		layout,
		.selection.events = recording->events,
		.target.command = a_command,
		.scope = { &report.selection, &report.target, .scale = true },
		.counts.scope = &report.scope,
		.aggregation_code = aggregation__code(AGGREGATE_ALL),
	};
	AUTO_MERGE struct merge merge = {};
	struct record record;

	if (!recording->counts[STAT_RECORD_ROUND])
		return error__new("%s holds no counts; 'kperf stat record' writes them",
				  recording->path);
	vec__for_each(event, &recording->events.all)
		vec__push(&report.selection.options, {});
	read_title(&report);
	merge__start(&merge, &recording->order, &recording->events);
	while (merge__next(&merge, &record))
		TRY(read_record(&report, &record));
	return NULL;
}
