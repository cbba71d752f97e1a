// SPDX-License-Identifier: GPL-2.0-or-later
/*
 * The page is page/page.html with its style, scripts and data put in. The data is gzipped and in
 * base64, so no name in it can be taken for markup. Unpacked, it is a line of JSON and then each
 * stack as varints: the labels shared with the last stack, the number of others, those others, the
 * series, the samples and the period. page/model.js reads it.
 */
#include "export/formats.h"

#include "export/encode.h"
#include "export/flame.h"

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

static void describe_side(const struct page_input *input, enum side side, struct buf *out)
{
	const struct profile *profile = input->profiles[side];
	const struct recording *recording = &profile->session->recording;

	buf__puts(out, "{\"file\":");
	encode__json(out, path__base(recording->path));
	buf__printf(out, ",\"duration\":%" PRIu64 ",\"events\":[", profile__duration(profile));
	for (u32 i = 0; i < recording->events.all.len; i++) {
		buf__puts(out, i ? ",{\"name\":" : "{\"name\":");
		encode__json(out, name_of_event(input, side, i));
		buf__printf(out, ",\"clock\":%d,\"hidden\":%" PRIu64 "}",
			    event__is_clock(profile__event(profile, i)),
			    profile->wholes.items[i].period - profile->totals.items[i].period);
	}
	buf__puts(out, "],\"threads\":[");
	vec__for_each(thread, &profile->threads) {
		buf__printf(out,
			    "%s{\"tid\":%d,\"name\":", thread == profile->threads.items ? "" : ",",
			    thread->tid);
		encode__json(out, thread->name);
		buf__putc(out, '}');
	}
	buf__puts(out, "]}");
}

static void describe_flame(const struct flame *flame, struct buf *out)
{
	u64 frames = 0;

	buf__puts(out, "\"series\":[");
	for (u32 id = 0; id < intern__count(&flame->series); id++) {
		const struct flame_series *series = flame__series(flame, id);

		buf__printf(out, "%s[%u,%u,%u]", id ? "," : "", series->side, series->event,
			    series->thread);
	}
	buf__puts(out, "],\"labels\":[");
	vec__for_each(label, &flame->labels) {
		buf__puts(out, label == flame->labels.items ? "[" : ",[");
		encode__json(out, label->name);
		buf__putc(out, ',');
		encode__json(out, label->binary);
		buf__printf(out, ",%d]", label->kind);
	}
	vec__for_each(stack, &flame->stacks)
		frames += stack->depth;
	buf__printf(out, "],\"stacks\":%zu,\"frames\":%" PRIu64, flame->stacks.len, frames);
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

	flame__build(&flame, input->profiles, input->sides);
	buf__puts(out, "{\"sides\":[");
	for (u32 i = 0; i < input->sides; i++) {
		buf__puts(out, i ? "," : "");
		describe_side(input, i, out);
	}
	buf__puts(out, "],");
	describe_flame(&flame, out);
	buf__puts(out, "}\n");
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

	pack(input, &data);
	encode__gzip(&packed, &data);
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
