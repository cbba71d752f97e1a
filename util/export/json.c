// SPDX-License-Identifier: GPL-2.0-or-later
/* The profile as tables that refer to each other by index, one entry to a line. */
#include "export/formats.h"

#include "export/chunks.h"
#include "output/json.h"
#include "series/series.h"

/* It goes up when a member is removed or changes its meaning, not when one is added. */
#define SCHEMA_VERSION 1
#define ENTRIES_PER_CHUNK 2048

static void print_event(const struct profile *profile, size_t index, struct json *json)
{
	const struct event *event = profile__event(profile, index);
	const struct weight *total = &profile->totals.items[index];

	json__string(json, "name", event->name);
	json__string(json, "unit", event__unit(event));
	json__u64(json, "samples", total->samples);
	json__u64(json, "period", total->period);
	json__u64(json, "whole_period", profile->unfiltered_totals.items[index].period);
}

static void print_thread(const struct profile *profile, size_t index, struct json *json)
{
	const struct profile_thread *thread = &profile->threads.items[index];
	struct origin origin = series__origin(profile->session, thread->origin);

	json__s64(json, "pid", thread->pid);
	json__s64(json, "tid", thread->tid);
	json__string(json, "name", thread->name);
	origin__print_json(&origin, json);
}

static void print_binary(const struct profile *profile, size_t index, struct json *json)
{
	const struct dso *dso = profile->dsos.items[index];
	struct build_id_text id = dso__build_id_text(dso);

	json__string(json, "path", dso->key.path);
	json__string(json, "build_id", *id.text ? id.text : NULL);
	json__bool(json, "kernel", dso__in_kernel(dso));
}

static void print_frame(const struct profile *profile, size_t index, struct json *json)
{
	const struct location *location =
		profile__location(profile, profile->locations.items[index]);
	const struct profile_source *source = &profile->sources[index];
	struct buf *out = json->out;

	json__u64(json, "binary", profile__dso_index(profile, location->dso));
	json__hex(JSON_MEMBER(out, "address"), NULL, location->address);
	json__string(JSON_MEMBER(out, "function"), NULL, location->name);
	json__bool(JSON_MEMBER(out, "inlined"), NULL, location->is_inlined);
	json__string(JSON_MEMBER(out, "file"), NULL, source->file);
	if (source->line)
		json__u64(JSON_MEMBER(out, "line"), NULL, source->line);
	else
		json__null(JSON_MEMBER(out, "line"), NULL);
}

static void print_stack(const struct profile *profile, size_t index, struct json *json)
{
	const struct profile_stack *stack = &profile->stacks.items[index];
	struct buf *out = json->out;

	json__u64(json, "event", stack->event);
	json__u64(JSON_MEMBER(out, "thread"), NULL, stack->thread);
	if (stack->state)
		json__string(JSON_MEMBER(out, "state"), NULL, thread_state__name(stack->state));
	json__u64(JSON_MEMBER(out, "samples"), NULL, stack->weight.samples);
	json__u64(JSON_MEMBER(out, "period"), NULL, stack->weight.period);
	buf__puts(out, ",\"frames\":[");
	for (u32 i = 0; i < stack->depth; i++) {
		buf__decimal(out, profile__location_index(profile, stack->frames[i]), 0, ' ');
		buf__putc(out, i + 1 < stack->depth ? ',' : ']');
	}
}

struct json_table {
	const struct profile *profile;
	void (*print)(const struct profile *, size_t, struct json *);
};

static void print_entries(const void *context, size_t first, size_t end, struct buf *out)
{
	const struct json_table *table = context;
	struct json json = { out, .needs_comma = first > 0, .depth = 1 };

	for (size_t i = first; i < end; i++) {
		json__newline(&json);
		json__begin_object(&json, NULL);
		table->print(table->profile, i, &json);
		json__end_object(&json);
	}
}

static void print_table(const struct profile *profile, const char *name, size_t count,
			void (*print)(const struct profile *, size_t, struct json *),
			struct json *json, struct sink *sink)
{
	json__newline(json);
	json__begin_array(json, name);
	chunks__write((struct chunks){ count, ENTRIES_PER_CHUNK, print_entries,
				       &(struct json_table){ profile, print } },
		      sink);
	json__newline(json);
	json__end_array(json);
}

void json_export__write(const struct profile *profile, struct sink *sink)
{
	struct json json = { .out = &sink->out };

	json__begin_object(&json, NULL);
	json__string(&json, "schema", "kperf-profile");
	json__u64(&json, "version", SCHEMA_VERSION);
	json__u64(&json, "duration_ns", profile__duration(profile));
	print_table(profile, "events", profile->totals.len, print_event, &json, sink);
	print_table(profile, "threads", profile->threads.len, print_thread, &json, sink);
	print_table(profile, "binaries", profile->dsos.len, print_binary, &json, sink);
	print_table(profile, "frames", profile->locations.len, print_frame, &json, sink);
	print_table(profile, "stacks", profile->stacks.len, print_stack, &json, sink);
	json__end_object(&json);
}
