// SPDX-License-Identifier: GPL-2.0-or-later
/*
 * The page is page/page.html with its style, scripts and data put in. The data is gzipped and in
 * base64, so no name in it can be taken for markup. Unpacked, it is a line of JSON and then each
 * stack as varints: the labels shared with the last stack, the number of others, those others, the
 * series, the samples and the period. page/model.js reads it.
 */
#include "export/formats.h"

#include "export/chunks.h"
#include "export/encode.h"
#include "export/flame.h"
#include "output/json.h"

#define EMBED(name, file)                                                                  \
	__asm__(".pushsection .rodata\n" #name ": .incbin \"util/export/page/" file "\"\n" \
		".byte 0\n.popsection");                                                   \
	extern const char name[] __attribute__((visibility("hidden")))

EMBED(page_html, "page.html");
EMBED(page_css, "page.css");
EMBED(page_model, "model.js");
EMBED(page_graph, "graph.js");
EMBED(page_controls, "controls.js");

/* With one profile there are no pairs. */
struct page_input {
	const struct profile *profiles[SIDE_COUNT];
	u32 sides;
	const event_pair_vec *pairs;
};

/* The page picks events by name, so a pair has its old event's, and one that is left over none. */
static const char *name_of_event(const struct page_input *input, enum side side, u32 event)
{
	const struct event_pair *pair =
		input->pairs ? event_pairs__find(input->pairs, side, event) : NULL;

	if (input->pairs && !pair)
		return NULL;
	return profile__event(input->profiles[SIDE_OLD], pair ? pair->events[SIDE_OLD] : event)
		->name;
}

static void describe_side(const struct page_input *input, enum side side, struct json *json)
{
	const struct profile *profile = input->profiles[side];
	const struct recording *recording = &profile->session->recording;

	json__begin_object(json, NULL);
	json__string(json, "file", path__base(recording->path));
	json__u64(json, "duration", profile__duration(profile));
	json__begin_array(json, "events");
	for (u32 i = 0; i < recording->events.all.len; i++) {
		json__begin_object(json, NULL);
		json__string(json, "name", name_of_event(input, side, i));
		json__u64(json, "clock", event__counts_time(profile__event(profile, i)));
		json__u64(json, "hidden",
			  profile->unfiltered_totals.items[i].period -
				  profile->totals.items[i].period);
		json__end_object(json);
	}
	json__end_array(json);
	json__begin_array(json, "threads");
	vec__for_each(thread, &profile->threads) {
		json__begin_object(json, NULL);
		json__s64(json, "tid", thread->tid);
		json__string(json, "name", thread->name);
		json__end_object(json);
	}
	json__end_array(json);
	json__end_object(json);
}

static void describe_flame(const struct flame *flame, struct json *json)
{
	u64 frames = 0;

	json__begin_array(json, "series");
	for (u32 id = 0; id < intern__count(&flame->series); id++) {
		const struct flame_series *series = flame__series(flame, id);

		json__begin_array(json, NULL);
		json__u64(json, NULL, series->side);
		json__u64(json, NULL, series->event);
		json__u64(json, NULL, series->thread);
		json__end_array(json);
	}
	json__end_array(json);
	json__begin_array(json, "labels");
	vec__for_each(label, &flame->labels) {
		json__begin_array(json, NULL);
		json__string(json, NULL, label->name);
		json__string(json, NULL, label->binary);
		json__u64(json, NULL, label->kind);
		json__end_array(json);
	}
	json__end_array(json);
	vec__for_each(stack, &flame->stacks)
		frames += stack->depth;
	json__u64(json, "stacks", flame->stacks.len);
	json__u64(json, "frames", frames);
}

static void pack_stack(const struct flame_stack *stack, struct buf *out)
{
	encode__varint(out, stack->shared);
	encode__varint(out, stack->depth - stack->shared);
	for (u32 i = stack->shared; i < stack->depth; i++)
		encode__varint(out, stack->labels[i]);
	encode__varint(out, stack->series);
	encode__varint(out, stack->weight.samples);
	encode__varint(out, stack->weight.period);
}

static void pack(const struct page_input *input, struct buf *out)
{
	AUTO_FLAME struct flame flame = {};
	struct json json = { .out = out };

	flame__build(&flame, input->profiles, input->sides);
	json__begin_object(&json, NULL);
	json__begin_array(&json, "sides");
	for (u32 i = 0; i < input->sides; i++)
		describe_side(input, i, &json);
	json__end_array(&json);
	describe_flame(&flame, &json);
	json__end_object(&json);
	vec__for_each(stack, &flame.stacks)
		pack_stack(stack, out);
}

/* Copies the page up to @marker, and returns what follows that. */
static const char *copy_until(const char *page, const char *marker, struct buf *out)
{
	const char *found = strstr(page, marker);

	buf__add(out, page, found - page);
	return found + strlen(marker);
}

static void write_page(const struct page_input *input, struct buf *out)
{
	AUTO_BUF struct buf data = {}, packed = {};
	const char *rest = copy_until(page_html, "/* STYLE */", out);
	struct gzip gzip = gzip__begin(&packed, GZIP_SMALL);

	pack(input, &data);
	gzip__add(&gzip, &data);
	gzip__finish(&gzip);
	buf__puts(out, page_css);
	rest = copy_until(rest, "/* DATA */", out);
	encode__base64(out, &packed);
	rest = copy_until(rest, "/* SCRIPTS */", out);
	buf__printf(out, "%s%s%s%s", page_model, page_graph, page_controls, rest);
}

void html__write(const struct profile *profile, struct sink *sink)
{
	write_page(&(struct page_input){ { profile }, .sides = 1 }, &sink->out);
}

void html__write_difference(const struct profile *before, const struct profile *after,
			    const event_pair_vec *pairs, struct sink *sink)
{
	write_page(&(struct page_input){ { before, after }, SIDE_COUNT, pairs }, &sink->out);
}
