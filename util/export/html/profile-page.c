// SPDX-License-Identifier: GPL-2.0-or-later
#include "export/html/profile-page.h"

#include "elf/stable-names.h"
#include "export/encode.h"
#include "export/export.h"
#include "export/html/document.h"

EMBED_PAGE_FILES(profile_body, "profile/body.html");
EMBED_PAGE_FILES(profile_style, "profile/style.css");
EMBED_PAGE_FILES(profile_modules,
		 "profile/data.js profile/pairing.js profile/times.js profile/profile.js "
		 "profile/transforms.js profile/selection.js profile/tree.js profile/functions.js "
		 "profile/noise.js profile/view.js profile/colours.js profile/describe.js "
		 "profile/start-up.js profile/layout.js profile/graph-painter.js profile/graph.js "
		 "profile/search.js profile/cells.js profile/table.js profile/callers.js "
		 "profile/line-sums.js profile/source.js profile/actions.js profile/filters.js "
		 "profile/heading.js profile/tracks.js profile/timeline-painter.js "
		 "profile/timeline-tips.js profile/timeline.js profile/keys.js profile/page.js");

static u32 count_sides(const struct profile_page *page)
{
	return page->profiles[SIDE_NEW] ? SIDE_COUNT : 1;
}

/* The page picks events by name, so a pair has its old event's, and one that is left over none. */
static void add_event_name(const struct profile_page *page, enum side side, u32 event,
			   struct json *json)
{
	const struct event_pair *pair =
		page->pairs ? event_pairs__find(page->pairs, side, event) : NULL;

	if (page->pairs && !pair)
		json__null(json, "name");
	else
		json__string(json, "name",
			     profile__event(page->profiles[SIDE_OLD],
					    pair ? pair->events[SIDE_OLD] : event)
				     ->name);
	json__u64(json, "number", pair ? pair->events[SIDE_OLD] : event);
}

static void add_events(const struct profile_page *page, enum side side, struct json *json)
{
	const struct profile *profile = page->profiles[side];

	json__begin_array(json, "events");
	for (u32 i = 0; i < profile->totals.len; i++) {
		const struct event *event = profile__event(profile, i);
		struct weight all = profile->unfiltered_totals.items[i];

		json__begin_object(json, NULL);
		add_event_name(page, side, i, json);
		json__bool(json, "clock", event__counts_time(event));
		json__u64(json, "resolution", event__time_resolution(event));
		json__u64(json, "hiddenPeriod", all.period - profile->totals.items[i].period);
		json__u64(json, "hiddenSamples", all.samples - profile->totals.items[i].samples);
		json__end_object(json);
	}
	json__end_array(json);
}

/* Sorted, since threads may have logged them in any order. */
static void add_notes(const struct buf *messages, struct json *json)
{
	AUTO_VEC string_vec notes = {};

	for (size_t at = 0; at < messages->len; at += strlen(messages->data + at) + 1)
		vec__push(&notes, messages->data + at);
	vec__sort(&notes, text__compare_pointers);
	json__begin_array(json, "notes");
	vec__for_each(note, &notes) {
		if (note > notes.items && streq(*note, note[-1]))
			continue;
		json__begin_array(json, NULL);
		for (const char *line = *note, *end; *line; line = end + !!*end) {
			end = strchrnul(line, '\n');
			json__text(json, NULL, line, end - line);
		}
		json__end_array(json);
	}
	json__end_array(json);
}

static void add_side(const struct profile_page *page, enum side side, struct json *json)
{
	const struct profile *profile = page->profiles[side];

	json__begin_object(json, NULL);
	json__string(json, "file", path__base(profile->session->recording.path));
	json__u64(json, "duration", profile__duration(profile));
	page_facts__add(profile, page->embedded & EMBED_COMMAND, json);
	add_events(page, side, json);
	add_notes(page->side_notes ? &page->side_notes[side] : &(struct buf){}, json);
	json__begin_array(json, "threads");
	vec__for_each(thread, &profile->threads) {
		json__begin_object(json, NULL);
		json__s64(json, "tid", thread->tid);
		json__string(json, "name", thread->name);
		json__u64(json, "run", thread->run);
		json__u64(json, "track", thread->track);
		json__end_object(json);
	}
	json__end_array(json);
	json__end_object(json);
}

static const char *kind_of_binary(const struct dso *dso)
{
	if (dso__in_kernel(dso) || dso->level == 'k' || dso->level == 'g')
		return "kernel";
	if (dso__is_generated(dso))
		return "JIT";
	if (!dso__has_code(dso))
		return "unknown";
	return dso->kind == DSO_VDSO || stable_name__is_library(dso->short_name) ? "library" :
										   "program";
}

/* Files of one name are one binary, as in the text. Each side's hottest comes first. */
static void add_binaries(const struct profile_page *page, u32_vec *numbers, struct json *json)
{
	AUTO_INTERN struct intern_table names = {};
	AUTO_BUF struct buf text = {};
	u32 id;

	json__begin_array(json, "binaries");
	for (u32 side = 0; side < count_sides(page); side++) {
		vec__for_each(dso, &page->profiles[side]->dsos) {
			text.len = 0;
			buf__printf(&text, "%u %s %s", side, kind_of_binary(*dso),
				    (*dso)->short_name);

			bool is_new = intern__insert(&names, text.data, text.len, &id);

			vec__push(&numbers[side], id);
			if (!is_new)
				continue;
			text.len = 0;
			stable_name__binary((*dso)->short_name, &text);
			json__begin_object(json, NULL);
			json__string(json, "name", (*dso)->short_name);
			json__string(json, "stableName", buf__string(&text));
			json__string(json, "kind", kind_of_binary(*dso));
			json__u64(json, "side", side);
			json__end_object(json);
		}
	}
	json__end_array(json);
}

static const char *kind_of_label(const struct flame_label *label)
{
	if (!label->location)
		return label->kind == LABEL_THREAD ? "thread" : "state";
	return !label->location->name	   ? "unnamed" :
	       label->location->is_inlined ? "inlined" :
					     "function";
}

static void add_labels(const struct profile_page *page, const struct flame *flame,
		       struct json *json)
{
	u32_vec binaries[SIDE_COUNT] = {};

	add_binaries(page, binaries, json);
	json__begin_array(json, "labels");
	vec__for_each(label, &flame->labels) {
		const struct profile *profile = page->profiles[label->side];

		json__begin_array(json, NULL);
		json__string(json, NULL, label->name);
		json__string(json, NULL, kind_of_label(label));
		json__s64(json, NULL,
			  label->location ? (s64)binaries[label->side].items[profile__dso_index(
						    profile, label->location->dso)] :
					    -1);
		if (page->pairs)
			json__text(json, NULL, label->name,
				   stable_name__function_length(label->name));
		json__end_array(json);
	}
	json__end_array(json);
	for (int side = 0; side < SIDE_COUNT; side++)
		vec__free(&binaries[side]);
}

static void add_stacks(const struct flame *flame, const u32_vec *sites, struct json *json,
		       struct buf *columns)
{
	u64 frames = 0;

	for (u32 id = 0; id < intern__count(&flame->series); id++) {
		const struct flame_series *series = flame__series(flame, id);

		encode__varint(columns, series->side);
		encode__varint(columns, series->event);
		encode__varint(columns, series->thread);
		encode__varint(columns, sites->len ? sites->items[id] : 0);
	}
	vec__for_each(stack, &flame->stacks) {
		encode__varint(columns, stack->shared);
		encode__varint(columns, stack->depth - stack->shared);
		for (u32 i = stack->shared; i < stack->depth; i++)
			encode__varint(columns, stack->labels[i]);
		encode__varint(columns, stack->series);
		encode__varint(columns, stack->weight.samples);
		encode__varint(columns, stack->weight.period);
		frames += stack->depth;
	}
	json__u64(json, "series", intern__count(&flame->series));
	json__u64(json, "stacks", flame->stacks.len);
	json__u64(json, "frames", frames);
}

static void pack(const struct profile_page *page, struct buf *data, struct sink *sink)
{
	const struct timeline *timeline = page->profiles[0]->timeline;
	AUTO_FLAME struct flame flame = { .by_location =
						  page->embedded & (EMBED_SOURCE | EMBED_ASM) };
	AUTO_BUF struct buf columns = {};
	AUTO_VEC u32_vec sites = {};
	struct json json = { .out = data };

	flame__build(&flame, page->profiles, count_sides(page));
	json__begin_object(&json, NULL);
	json__begin_array(&json, "sides");
	for (u32 side = 0; side < count_sides(page); side++)
		add_side(page, side, &json);
	json__end_array(&json);
	add_labels(page, &flame, &json);
	if (flame.by_location)
		page_source__add(page, &flame, &sites, &json, sink);
	add_stacks(&flame, &sites, &json, &columns);
	if (timeline && timeline->has_times)
		page_timeline__add(timeline, &flame, &json, &columns);
	add_notes(page->notes, &json);
	json__end_object(&json);
	buf__add(data, columns.data, columns.len);
}

struct error *profile_page__write(const struct profile_page *page, const char *output)
{
	const struct html_page parts = { profile_body, profile_style, profile_modules };
	AUTO_SINK struct sink sink = {};
	AUTO_BUF struct buf data = {};

	for (u32 side = 0; side < count_sides(page); side++) {
		if (page->embedded)
			export__limit_mode(page->profiles[side]->session, &sink);
		else
			export__protect(page->profiles[side], false, &sink);
	}
	pack(page, &data, &sink);
	TRY(sink__open(&sink, output));
	html_page__write(&parts, &data, &sink.out);
	return sink__finish(&sink);
}
