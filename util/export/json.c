// SPDX-License-Identifier: GPL-2.0-or-later
/* The profile as tables that refer to each other by index, one entry to a line. */
#include "export/formats.h"

#include "output/json.h"

/* It goes up when a member is removed or changes its meaning, not when one is added. */
#define SCHEMA_VERSION 1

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

	json__s64(json, "pid", thread->pid);
	json__s64(json, "tid", thread->tid);
	json__string(json, "name", thread->name);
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
	u32 id = profile->locations.items[index];
	AUTO_BUF struct buf file = {};
	u32 line = profile__source(profile, id, &file);
	const struct location *location = profile__location(profile, id);

	json__u64(json, "binary", profile__dso_index(profile, location->dso));
	json__hex(json, "address", location->address);
	json__string(json, "function", location->name);
	json__bool(json, "inlined", location->is_inlined);
	json__string(json, "file", file.len ? buf__string(&file) : NULL);
	if (line)
		json__u64(json, "line", line);
	else
		json__null(json, "line");
}

static void print_stack(const struct profile *profile, size_t index, struct json *json)
{
	const struct profile_stack *stack = &profile->stacks.items[index];

	json__u64(json, "event", stack->event);
	json__u64(json, "thread", stack->thread);
	if (stack->state)
		json__string(json, "state", thread_state__name(stack->state));
	json__u64(json, "samples", stack->weight.samples);
	json__u64(json, "period", stack->weight.period);
	json__begin_array(json, "frames");
	for (u32 i = 0; i < stack->depth; i++)
		json__u64(json, NULL, profile__location_index(profile, stack->frames[i]));
	json__end_array(json);
}

static void print_table(const struct profile *profile, const char *name, size_t count,
			void (*print)(const struct profile *, size_t, struct json *),
			struct json *json, struct sink *sink)
{
	json__newline(json);
	json__begin_array(json, name);
	for (size_t i = 0; i < count; i++) {
		json__newline(json);
		json__begin_object(json, NULL);
		print(profile, i, json);
		json__end_object(json);
		sink__flush_if_full(sink);
	}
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
