// SPDX-License-Identifier: GPL-2.0-or-later
#include "script/sample-rows.h"

#include <time.h>

#include "data/origin.h"
#include "data/thread-state.h"
#include "output/json.h"
#include "resolve/source.h"

struct error *sample_rows__check_fields(const struct field_requests *requests)
{
	for (size_t i = 0; i < OUTPUT_TYPE_COUNT; i++) {
		const struct field_request *request = &requests->by_type[i];

		if (request->replaces || request->removed || request->added & ~FIELD_SRCLINE ||
		    request->added != requests->by_type[0].added)
			return error__usage(
				"the rows of --format jsonl have fixed columns; -F can only be +srcline");
	}
	return NULL;
}

static void describe_origin(const struct recording *recording, struct json *json)
{
	struct origin origin = recording__origin(recording);
	time_t seconds = (time_t)(origin.date / 1000000000);
	struct tm parts;
	char date[32];

	origin__print_json(&origin, json);
	if (origin.date && gmtime_r(&seconds, &parts) &&
	    strftime(date, sizeof(date), "%FT%TZ", &parts))
		json__string(json, "recorded_at", date);
}

static const struct row_event *
find_event(struct sample_rows *rows, const struct recording *recording, const struct event *event)
{
	if (unlikely(event->index >= rows->by_event.len))
		vec__resize(&rows->by_event, event->index + 1ULL);

	struct row_event *known = &rows->by_event.items[event->index];

	if (known->head.text)
		return known;

	const struct tracepoint *tracepoint = recording__tracepoint(recording, event);
	AUTO_BUF struct buf head = {};
	struct json json = { .out = &head };

	json__begin_object(&json, NULL);
	describe_origin(recording, &json);
	json__string(&json, "event", event->name);
	known->head = padded_text__new(&rows->arena, &head);
	known->has_clock =
		feature__read_clock_data(recording->features[FEATURE_CLOCK_DATA], &known->clock);
	if (tracepoint && event__has(event, PERF_SAMPLE_RAW))
		known->columns = field_columns__of(tracepoint, event->name, &rows->arena);
	return known;
}

static void describe_code(struct locations *locations, u32 id, bool has_lines, struct json *json)
{
	const struct location *location = locations__resolve(locations, id);
	AUTO_BUF struct buf file = {};

	json__string(json, "symbol", location->name);
	json__string(json, "dso", location->dso->short_name);
	json__hex(json, "address", location->address);
	if (has_lines)
		locations__describe_file(locations, id, &file);
	if (!file.len)
		return;
	json__string(json, "file", buf__string(&file));
	json__u64(json, "line", locations__source(locations, id).line);
}

static struct padded_text describe_own(struct sample_rows *rows, struct locations *locations,
				       u32 id, bool has_lines)
{
	const struct dso *dso = locations__dso(locations, id);
	AUTO_BUF struct buf text = {};
	struct json json = { .out = &text, .needs_comma = true, .depth = 1 };

	describe_code(locations, id, has_lines, &json);
	if (build_id__is_known(&dso->id))
		json__string(&json, "build_id", build_id__format(&dso->id).text);
	return padded_text__new(&rows->arena, &text);
}

/* It ends in a comma. */
static struct padded_text describe_frame(struct sample_rows *rows, struct locations *locations,
					 u32 id, bool has_lines)
{
	AUTO_BUF struct buf text = {};
	struct json json = JSON_VALUE(&text);

	json__begin_object(&json, NULL);
	describe_code(locations, id, has_lines, &json);
	if (locations__get(locations, id)->is_inlined)
		json__bool(&json, "inlined", true);
	json__end_object(&json);
	buf__putc(&text, ',');
	return padded_text__new(&rows->arena, &text);
}

static inline struct row_location *find_location(struct sample_rows *rows, u32 id)
{
	if (unlikely(id >= rows->by_location.len))
		vec__resize(&rows->by_location, id + 1ULL);
	return &rows->by_location.items[id];
}

static void print_code(struct sample_rows *rows, struct locations *locations,
		       struct row_options options, const struct hit *hit, struct buf *out)
{
	struct row_location *known = find_location(rows, hit->location);

	if (unlikely(!known->own.text))
		known->own = describe_own(rows, locations, hit->location, options.has_lines);
	padded_text__append(known->own, out);
	if (options.hides_stack)
		return;

	const u32_vec *stack = event__has_stack(hit->sample.event) ? hit__stack(hit) : NULL;
	bool is_empty = !stack || !stack->len;
	const u32 *frames = is_empty ? &hit->location : stack->items;
	size_t depth = min(is_empty ? 1 : stack->len, options.max_stack);

	buf__puts(out, ",\"stack\":[");
	for (size_t i = 0; i < depth; i++) {
		known = find_location(rows, frames[i]);
		if (unlikely(!known->frame.text))
			known->frame =
				describe_frame(rows, locations, frames[i], options.has_lines);
		padded_text__append(known->frame, out);
	}
	out->len -= depth > 0;
	buf__putc(out, ']');
}

static void print_times(const struct row_event *event, u64 time, struct buf *out)
{
	json__u64(JSON_MEMBER(out, "time_ns"), NULL, time);
	if (event->has_clock)
		json__u64(JSON_MEMBER(out, "unix_ns"), NULL,
			  clock_data__to_wall(&event->clock, time));
}

static void print_task(const struct session *session, const struct hit *hit, struct buf *out)
{
	const struct sample *sample = &hit->sample;

	if (event__has(sample->event, PERF_SAMPLE_CPU))
		json__s64(JSON_MEMBER(out, "cpu"), NULL, sample->cpu);
	if (event__has(sample->event, PERF_SAMPLE_TID)) {
		json__s64(JSON_MEMBER(out, "pid"), NULL, sample->pid);
		json__s64(JSON_MEMBER(out, "tid"), NULL, sample->tid);
		json__string(JSON_MEMBER(out, "comm"), NULL, hit__comm(hit));
	}
	if (event__has(sample->event, PERF_SAMPLE_CGROUP))
		json__string(JSON_MEMBER(out, "cgroup"), NULL,
			     cgroups__path(&session->machine.cgroups, sample->cgroup));
}

/* An event with states keeps them in the weight. */
static void print_access(const struct sample *sample, struct buf *out)
{
	const struct event *event = sample->event;

	if (event__has_states(event))
		json__string(JSON_MEMBER(out, "state"), NULL,
			     thread_state__name(sample__thread_state(sample)));
	else if (event__has(event, PERF_SAMPLE_WEIGHT) ||
		 event__has(event, PERF_SAMPLE_WEIGHT_STRUCT))
		json__u64(JSON_MEMBER(out, "weight"), NULL, sample->weight);
	if (event__has(event, PERF_SAMPLE_ADDR))
		json__hex(JSON_MEMBER(out, "addr"), NULL, sample->address);
	if (event__has(event, PERF_SAMPLE_PHYS_ADDR))
		json__hex(JSON_MEMBER(out, "phys_addr"), NULL, sample->physical_address);
	if (event__has(event, PERF_SAMPLE_DATA_SRC))
		json__hex(JSON_MEMBER(out, "data_src"), NULL, sample->data_source);
}

void sample_rows__print(struct sample_rows *rows, struct session *session,
			struct row_options options, const struct hit *hit, struct buf *out)
{
	const struct sample *sample = &hit->sample;
	const struct row_event *event = find_event(rows, &session->recording, sample->event);

	padded_text__append(event->head, out);
	if (event__has(sample->event, PERF_SAMPLE_TIME))
		print_times(event, sample->time, out);
	print_task(session, hit, out);
	json__u64(JSON_MEMBER(out, "period"), NULL, sample->period);
	print_access(sample, out);
	if (event__has(sample->event, PERF_SAMPLE_IP))
		json__hex(JSON_MEMBER(out, "ip"), NULL, sample->ip);
	print_code(rows, &session->locations, options, hit, out);
	field_columns__print(&event->columns, sample->raw, out);
	buf__puts(out, "}\n");
}

void sample_rows__free(struct sample_rows *rows)
{
	vec__free(&rows->by_event);
	vec__free(&rows->by_location);
	arena__free(&rows->arena);
}
