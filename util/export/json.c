// SPDX-License-Identifier: GPL-2.0-or-later
/* The profile as tables that refer to each other by index, one entry to a line. */
#include "export/formats.h"

#include "export/encode.h"

/* It goes up when a member is removed or changes its meaning, not when one is added. */
#define SCHEMA_VERSION 1

static void print_event(const struct profile *profile, size_t index, struct buf *out)
{
	const struct event *event = profile__event(profile, index);
	const struct weight *total = &profile->totals.items[index];

	buf__puts(out, "\"name\":");
	encode__json(out, event->name);
	buf__printf(out, ",\"unit\":\"%s\",\"samples\":%" PRIu64 ",\"period\":%" PRIu64,
		    event__unit(event), total->samples, total->period);
	buf__printf(out, ",\"whole_period\":%" PRIu64, profile->wholes.items[index].period);
}

static void print_thread(const struct profile *profile, size_t index, struct buf *out)
{
	const struct profile_thread *thread = &profile->threads.items[index];

	buf__printf(out, "\"pid\":%d,\"tid\":%d,\"name\":", thread->pid, thread->tid);
	encode__json(out, thread->name);
}

static void print_binary(const struct profile *profile, size_t index, struct buf *out)
{
	const struct dso *dso = profile->dsos.items[index];
	struct build_id_text id = dso__build_id_text(dso);

	buf__puts(out, "\"path\":");
	encode__json(out, dso->key.path);
	buf__puts(out, ",\"build_id\":");
	encode__json(out, *id.text ? id.text : NULL);
	buf__printf(out, ",\"kernel\":%s", dso__in_kernel(dso) ? "true" : "false");
}

static void print_frame(const struct profile *profile, size_t index, struct buf *out)
{
	u32 id = profile->locations.items[index];
	AUTO_BUF struct buf file = {};
	u32 line = profile__source(profile, id, &file);
	const struct location *location = profile__location(profile, id);

	buf__printf(out, "\"binary\":%u,\"address\":\"0x%" PRIx64 "\",\"function\":",
		    profile__dso_place(profile, location->dso), location->address);
	encode__json(out, location->name);
	buf__printf(out, ",\"inlined\":%s,\"file\":", location->is_inlined ? "true" : "false");
	encode__json(out, file.len ? buf__string(&file) : NULL);
	if (line)
		buf__printf(out, ",\"line\":%u", line);
	else
		buf__puts(out, ",\"line\":null");
}

static void print_stack(const struct profile *profile, size_t index, struct buf *out)
{
	const struct profile_stack *stack = &profile->stacks.items[index];

	buf__printf(out,
		    "\"event\":%u,\"thread\":%u,\"samples\":%" PRIu64 ",\"period\":%" PRIu64
		    ",\"frames\":[",
		    stack->event, stack->thread, stack->weight.samples, stack->weight.period);
	for (u32 i = 0; i < stack->depth; i++) {
		buf__decimal(out, profile__place(profile, stack->frames[i]), 0, ' ');
		buf__putc(out, i + 1 < stack->depth ? ',' : ']');
	}
}

static void print_table(const struct profile *profile, const char *name, size_t count,
			void (*print)(const struct profile *, size_t, struct buf *),
			struct sink *sink)
{
	buf__printf(&sink->out, ",\n\"%s\":[", name);
	for (size_t i = 0; i < count; i++) {
		buf__puts(&sink->out, i ? ",\n{" : "\n{");
		print(profile, i, &sink->out);
		buf__putc(&sink->out, '}');
		sink__drain(sink);
	}
	buf__puts(&sink->out, "\n]");
}

void json__write(const struct profile *profile, struct sink *sink)
{
	buf__printf(&sink->out,
		    "{\"schema\":\"kperf-profile\",\"version\":%d,\"duration_ns\":%" PRIu64,
		    SCHEMA_VERSION, profile__duration(profile));
	print_table(profile, "events", profile->totals.len, print_event, sink);
	print_table(profile, "threads", profile->threads.len, print_thread, sink);
	print_table(profile, "binaries", profile->dsos.len, print_binary, sink);
	print_table(profile, "frames", profile->locations.len, print_frame, sink);
	print_table(profile, "stacks", profile->stacks.len, print_stack, sink);
	buf__puts(&sink->out, "}\n");
}
