// SPDX-License-Identifier: GPL-2.0-or-later
/* A flame graph with no script in it, so that it also works as an image. */
#include "export/formats.h"

#include "export/encode.h"
#include "export/flame.h"

/* In pixels. */
#define WIDTH 1200
#define MARGIN 12
#define HEADING 44
#define ROW 17
#define LETTER 6.7
#define PADDING 3
#define NARROWEST 3

#define SHADES 4

struct box {
	const struct flame_label *label; /* NULL for the root */
	u32 level;
	u64 start;
	struct weight weight;
};

struct picture {
	VEC(struct box) boxes;
	VEC(struct box) open; /* by level; until it is closed, a weight is the sum before the box */
	struct weight sum;
	u64 whole;    /* the period that shares are of */
	double scale; /* pixels for a unit of period */
	u32 rows;
	bool shows_time; /* the samples stand for spans of any length, so their number says little
			  */
};

static const char *const fills[][SHADES] = {
	[LABEL_USER] = { "f8a35c", "f7b662", "f4906a", "f6c76e" },
	[LABEL_INLINED] = { "fbd3ac", "fbdcb0", "f9c9b4", "fae3b5" },
	[LABEL_KERNEL] = { "8ebfe8", "9ccbee", "86b2e3", "a7c6f0" },
	[LABEL_JIT] = { "93d09a", "a6d88e", "86c9a6", "b3dc9d" },
	[LABEL_UNNAMED] = { "cfcac3", "d6d1ca", "c8c3bc", "dbd6cf" },
	[LABEL_THREAD] = { "c4cad4", "c4cad4", "c4cad4", "c4cad4" },
	[LABEL_STATE] = { "cdb8e8", "cdb8e8", "cdb8e8", "cdb8e8" },
};

static void picture__free(struct picture *picture)
{
	vec__free(&picture->boxes);
	vec__free(&picture->open);
}

static void open_box(struct picture *picture, const struct flame_label *label)
{
	vec__push(&picture->open, { label, picture->open.len, picture->sum.period, picture->sum });
}

static void close_boxes(struct picture *picture, size_t levels_kept)
{
	while (picture->open.len > levels_kept) {
		struct box box = picture->open.items[--picture->open.len];

		box.weight = (struct weight){ picture->sum.period - box.weight.period,
					      picture->sum.samples - box.weight.samples };
		if ((double)box.weight.period * picture->scale < NARROWEST)
			continue;
		vec__push(&picture->boxes, box);
		picture->rows = max(picture->rows, box.level + 1);
	}
}

static void lay_out(struct picture *picture, const struct flame *flame, u32 event)
{
	open_box(picture, NULL);
	vec__for_each(stack, &flame->stacks) {
		close_boxes(picture, stack->shared + 1);
		for (u32 i = stack->shared; i < stack->depth; i++)
			open_box(picture, &flame->labels.items[stack->labels[i]]);
		if (flame__series(flame, stack->series)->event == event)
			weight__add(&picture->sum, stack->weight);
	}
	close_boxes(picture, 0);
}

/* As much of @name as fits in @room letters, cut between characters. */
static void print_fitted(struct buf *out, const char *name, size_t room)
{
	size_t letters = 0, cut = 0;

	for (size_t at = 0; name[at]; at++)
		if (((u8)name[at] & 0xc0) != 0x80 && ++letters == room)
			cut = at;

	AUTO_FREE char *shown = xstrndup(name, letters > room ? cut : strlen(name));

	encode__xml(out, shown);
	buf__puts(out, letters > room ? "…" : "");
}

static void print_amount(const struct picture *picture, struct weight weight, struct buf *out)
{
	if (picture->shows_time)
		buf__printf(out, "%.3f ms", (double)weight.period / 1e6);
	else
		buf__printf(out, "%" PRIu64 " sample%s", weight.samples, plural(weight.samples));
}

static void print_box(const struct picture *picture, const struct box *box, struct buf *out)
{
	const struct flame_label *label =
		box->label ?: &(struct flame_label){ "all", "", .kind = LABEL_THREAD };
	double x = MARGIN + (double)box->start * picture->scale,
	       width = (double)box->weight.period * picture->scale;
	u32 y = HEADING + (picture->rows - 1 - box->level) * ROW;

	buf__printf(out,
		    "<rect x=\"%.1f\" y=\"%u\" width=\"%.1f\" height=\"%d\" fill=\"#%s\"><title>",
		    x, y, width - 0.5, ROW - 1,
		    fills[label->kind][hash__bytes(label->name, strlen(label->name)) % SHADES]);
	encode__xml(out, label->name);
	buf__puts(out, " (");
	print_amount(picture, box->weight, out);
	buf__printf(out, ", %.2f%%)</title></rect>\n",
		    percent_of(box->weight.period, picture->whole));
	if (width < 3 * LETTER + 2 * PADDING)
		return;
	buf__printf(out, "<text x=\"%.0f\" y=\"%u\">", x + PADDING, y + ROW - 5);
	print_fitted(out, label->name, (size_t)((width - 2 * PADDING) / LETTER));
	buf__puts(out, "</text>\n");
}

static void print_heading(const struct picture *picture, const char *event, struct buf *out)
{
	u32 height = HEADING + picture->rows * ROW + MARGIN;

	buf__printf(out,
		    "<svg xmlns=\"http://www.w3.org/2000/svg\" width=\"%d\" height=\"%u\" "
		    "viewBox=\"0 0 %d %u\" font-size=\"11\" fill=\"#1d2025\" "
		    "font-family=\"Menlo,Consolas,DejaVu Sans Mono,monospace\">\n"
		    "<style>text{pointer-events:none}</style>\n"
		    "<rect width=\"100%%\" height=\"100%%\" rx=\"6\" fill=\"#fbfaf8\"/>\n"
		    "<text x=\"%d\" y=\"26\" font-size=\"14\">",
		    WIDTH, height, WIDTH, height, MARGIN);
	print_amount(picture, picture->sum, out);
	buf__puts(out, *event ? " of " : "");
	encode__xml(out, event);
	buf__puts(out, "</text>\n");
}

void svg__write(const struct profile *profile, struct sink *sink)
{
	GUARD(picture__free) struct picture picture = {};
	AUTO_FLAME struct flame flame = {};
	const struct event *event = profile__first_event(profile);

	flame__build(&flame, &profile, 1);
	if (event) {
		picture.shows_time = event__is_wall(event) || event__is_off_cpu(event);
		picture.whole = profile->unfiltered_totals.items[event->index].period;
		picture.scale = (WIDTH - 2 * MARGIN) /
				(double)(profile->totals.items[event->index].period ?: 1);
		lay_out(&picture, &flame, event->index);
	}
	print_heading(&picture, event ? event->name : "", &sink->out);
	vec__for_each(box, &picture.boxes) {
		print_box(&picture, box, &sink->out);
		sink__flush_if_full(sink);
	}
	buf__puts(&sink->out, "</svg>\n");
}
