// SPDX-License-Identifier: GPL-2.0-or-later
#include "analysis/timechart/svg.h"

#include "analysis/frames.h"
#include "base/text.h"
#include "export/encode.h"

/* In pixels. */
#define LABEL_WIDTH 190
#define MARGIN 20
#define HEADER_HEIGHT 56
#define ROW_HEIGHT 26
#define BAR_HEIGHT 18
#define CHARACTER_WIDTH 6.1
/* Spans that are narrower than this are drawn together. It leaves room to zoom in. */
#define FINEST 0.25

static const char style[] =
	"text{font:10px monospace;fill:#222}.name{fill:#fff;pointer-events:none}"
	".title{font:bold 13px sans-serif}.row{fill:#f4f4f4}.grid{stroke:#ccc;stroke-width:.5}"
	".run{fill:#2b6cb0}.wait{fill:#ecb22e}.blocked{fill:#d64545}.sleep{fill:#dde3ea}"
	".unknown{fill:#888}.idle_state{fill:#38a169}.frequency{fill:#805ad5}"
	".read{fill:#38a169}.write{fill:#2b6cb0}.receive{fill:#0bb5c4}.send{fill:#805ad5}"
	".sync{fill:#dd6b20}.poll{fill:#c5ced8}.error{fill:#d64545}.highlight{fill:#ff00c8}"
	".wakeup{stroke:#1a7f37;stroke-width:.6}circle.wakeup{fill:#fff}";

struct drawing {
	const struct chart *chart;
	struct sink *sink;
	struct buf *out;
	double scale; /* pixels in a nanosecond */
	u64 long_run; /* to highlight; 0 for none */
	struct buf title;
};

/* The part of a row that a lane is drawn in. */
struct band {
	double top, height;
	const struct sched_task *task; /* NULL in a CPU's row */
};

static double x_of(const struct drawing *drawing, u64 time)
{
	return LABEL_WIDTH + (double)(time - min(time, drawing->chart->start)) * drawing->scale;
}

static double top_of(size_t row)
{
	return HEADER_HEIGHT + (double)row * ROW_HEIGHT;
}

static double task_top(const struct chart *chart, const struct chart_task *task)
{
	return top_of(chart->cpu_rows.len + !!chart->cpu_rows.len + task->row - 1);
}

static void draw_text(struct drawing *drawing, const char *class, double x, double y,
		      const char *text)
{
	buf__printf(drawing->out, "<text class=\"%s\" x=\"%.1f\" y=\"%.1f\">", class, x, y);
	encode__xml(drawing->out, text);
	buf__puts(drawing->out, "</text>\n");
}

/* It takes the title that has been gathered. */
static void draw_box(struct drawing *drawing, const char *class, double x, double width,
		     const struct band *band)
{
	buf__printf(
		drawing->out,
		"<rect class=\"%s\" x=\"%.3f\" y=\"%.1f\" width=\"%.3f\" height=\"%.1f\"><title>",
		class, x, band->top, width, band->height);
	encode__xml(drawing->out, buf__string(&drawing->title));
	buf__puts(drawing->out, "</title></rect>\n");
	drawing->title.len = 0;
	sink__flush_if_full(drawing->sink);
}

static const struct sched_task *task_of(const struct drawing *drawing, const struct span *span,
					const struct band *band)
{
	if (band->task || span->kind != SPAN_RUN)
		return band->task;
	return drawing->chart->scheduler.table.tasks.items[span->value];
}

static bool is_highlighted(const struct drawing *drawing, const struct span *span,
			   const struct band *band)
{
	const char *wanted = drawing->chart->options->highlight;

	if (!wanted || span->kind != SPAN_RUN)
		return false;
	return drawing->long_run ? span->end - span->start >= drawing->long_run :
				   streq(task_of(drawing, span, band)->comm, wanted);
}

static const char *class_of(const struct drawing *drawing, const struct span *span,
			    const struct band *band)
{
	if (is_highlighted(drawing, span, band))
		return "highlight";
	return span->kind >= SPAN_READ && span->value < 0 ? "error" : span_kind__name(span->kind);
}

static void describe_stack(struct drawing *drawing, u32 id)
{
	struct locations *locations = &drawing->chart->scheduler.analysis->session.locations;
	const u32 *frames = intern__get(&drawing->chart->stacks, id);

	for (size_t i = 0; i < intern__size(&drawing->chart->stacks, id) / sizeof(u32); i++)
		buf__printf(&drawing->title, "%s%s", i ? " <- " : ", in ",
			    frame__function(locations, frames[i]));
}

static void describe(struct drawing *drawing, const struct span *span, const struct band *band)
{
	const struct sched_task *task = task_of(drawing, span, band);
	struct buf *title = &drawing->title;

	if (task)
		buf__printf(title, "%s:%d ", task->comm, task->tid);
	buf__printf(title, "%s for %.3f ms from ", span_kind__name(span->kind),
		    (double)(span->end - span->start) / 1e6);
	buf__seconds(title, span->start, 1, false);
	if (span->kind == SPAN_RUN && band->task)
		buf__printf(title, ", on CPU %" PRId64, span->value);
	else if (span->kind == SPAN_IDLE_STATE)
		buf__printf(title, ", C%" PRId64, span->value);
	else if (span->kind == SPAN_FREQUENCY)
		buf__printf(title, ", %" PRId64 " MHz", span->value / 1000);
	else if (span->kind >= SPAN_READ)
		buf__printf(title, ", fd %d, result %" PRId64, span->fd, span->value);
	else if (span->stack)
		describe_stack(drawing, span->stack - 1);
}

static u64 drawn_length(const struct drawing *drawing, const struct span *span)
{
	u64 least = span->kind >= SPAN_READ ? drawing->chart->options->io_min_time : 0;

	return min(max(span->end - span->start, least), drawing->chart->end - span->start);
}

static void draw_span(struct drawing *drawing, const struct span *span, struct band band)
{
	double x = x_of(drawing, span->start);
	double width = max((double)drawn_length(drawing, span) * drawing->scale, FINEST);
	const char *name =
		!band.task && span->kind == SPAN_RUN ? task_of(drawing, span, &band)->comm : "";

	if (span->kind == SPAN_FREQUENCY) {
		double height = band.height * (double)span->value /
				(double)max(drawing->chart->max_frequency, 1);

		band = (struct band){ band.top + band.height - height, .height = height };
	}
	describe(drawing, span, &band);
	draw_box(drawing, class_of(drawing, span, &band), x, width, &band);
	if (*name && width > CHARACTER_WIDTH * (double)strlen(name) + 4)
		draw_text(drawing, "name", x + 2, band.top + band.height / 2 + 3, name);
}

/* One box for several, in the colour of a highlighted one, or else of the kind with most time. */
static void draw_merged(struct drawing *drawing, const struct span *spans, size_t count,
			const struct band *band)
{
	const struct span *shown = spans;
	u64 totals[SPAN_KINDS] = {};

	for (const struct span *span = spans; span < spans + count; span++) {
		totals[span->kind] += span->end - span->start;
		if (!is_highlighted(drawing, shown, band) &&
		    (is_highlighted(drawing, span, band) ||
		     totals[span->kind] > totals[shown->kind]))
			shown = span;
	}
	buf__printf(&drawing->title, "%zu short spans from ", count);
	buf__seconds(&drawing->title, spans->start, 1, false);
	for (int kind = 0; kind < SPAN_KINDS; kind++)
		if (totals[kind])
			buf__printf(&drawing->title, ", %s for %.3f ms", span_kind__name(kind),
				    (double)totals[kind] / 1e6);
	draw_box(drawing, class_of(drawing, shown, band), x_of(drawing, spans->start),
		 max((double)drawn_length(drawing, spans) * drawing->scale, FINEST), band);
}

static void draw_lane(struct drawing *drawing, const struct lane *lane, struct band band)
{
	for (size_t first = 0, end; first < lane->spans.len; first = end) {
		const struct span *spans = lane->spans.items;
		double limit = x_of(drawing, spans[first].start) + FINEST;

		for (end = first + 1;
		     end < lane->spans.len && x_of(drawing, spans[end].end) <= limit;)
			end++;
		if (end == first + 1)
			draw_span(drawing, &spans[first], band);
		else
			draw_merged(drawing, &spans[first], end - first, &band);
	}
}

static void begin_row(struct drawing *drawing, const char *class, double top, const char *label)
{
	buf__printf(drawing->out,
		    "<g class=\"%s\">\n<rect class=\"row\" x=\"%d\" y=\"%.1f\" width=\"%" PRIu64
		    "\" height=\"%d\"/>\n",
		    class, LABEL_WIDTH, top, drawing->chart->options->width, BAR_HEIGHT + 4);
	draw_text(drawing, "label", 4, top + 14, label);
}

static void draw_cpu(struct drawing *drawing, u32 id)
{
	const struct chart_cpu *cpu = &drawing->chart->cpus.items[id];
	AUTO_FREE char *label = xasprintf("CPU %u", id);
	double top = top_of(cpu->row - 1);

	begin_row(drawing, "cpu", top, label);
	draw_lane(drawing, &cpu->idle_states, (struct band){ top + 12, .height = BAR_HEIGHT - 12 });
	draw_lane(drawing, &cpu->runs, (struct band){ top, .height = 12 });
	draw_lane(drawing, &cpu->frequencies, (struct band){ top + BAR_HEIGHT, .height = 4 });
	buf__puts(drawing->out, "</g>\n");
}

static void draw_task(struct drawing *drawing, const struct chart_task *task)
{
	AUTO_FREE char *label = xasprintf("%s:%d", task->task->comm, task->task->tid);
	double top = task_top(drawing->chart, task);
	double states = !task->calls.spans.len ? BAR_HEIGHT + 4 : task->states.spans.len ? 11 : 0;

	begin_row(drawing, "task", top, label);
	draw_lane(drawing, &task->states, (struct band){ top, states, task->task });
	draw_lane(drawing, &task->calls,
		  (struct band){ top + states, BAR_HEIGHT + 4 - states, task->task });
	buf__puts(drawing->out, "</g>\n");
}

static const struct chart_task *drawn_task(const struct chart *chart, u32 index)
{
	return index < chart->tasks.len && chart->tasks.items[index].row ?
		       &chart->tasks.items[index] :
		       NULL;
}

/* A line from the waker, or a circle if that is an interrupt or has no row. */
static void draw_wakeup(struct drawing *drawing, const struct chart_wakeup *wakeup)
{
	const struct chart *chart = drawing->chart;
	const struct chart_task *waker =
		wakeup->in_interrupt ? NULL : drawn_task(chart, wakeup->waker);
	const struct sched_task *from = chart->scheduler.table.tasks.items[wakeup->waker];
	double x = x_of(drawing, wakeup->time);
	double y = task_top(chart, &chart->tasks.items[wakeup->task]) + 11;

	if (waker)
		buf__printf(
			drawing->out,
			"<line class=\"wakeup\" x1=\"%.3f\" y1=\"%.1f\" x2=\"%.3f\" y2=\"%.1f\">",
			x, task_top(chart, waker) + 11, x, y);
	else
		buf__printf(drawing->out,
			    "<circle class=\"wakeup\" cx=\"%.3f\" cy=\"%.1f\" r=\"1.5\">", x, y);
	buf__puts(drawing->out, "<title>woken by ");
	encode__xml(drawing->out, wakeup->in_interrupt ? "an interrupt" : from->comm);
	if (!wakeup->in_interrupt)
		buf__printf(drawing->out, ":%d", from->tid);
	buf__printf(drawing->out, "</title></%s>\n", waker ? "line" : "circle");
	sink__flush_if_full(drawing->sink);
}

/* At most one to a pixel in each row. */
static void draw_wakeups(struct drawing *drawing)
{
	AUTO_FREE double *next_x = xcalloc(drawing->chart->tasks.len + 1, sizeof(double));

	vec__for_each(wakeup, &drawing->chart->wakeups) {
		if (!drawn_task(drawing->chart, wakeup->task) ||
		    x_of(drawing, wakeup->time) < next_x[wakeup->task])
			continue;
		next_x[wakeup->task] = x_of(drawing, wakeup->time) + 1;
		draw_wakeup(drawing, wakeup);
	}
}

/* Lines at round times, at least 100 pixels apart. */
static void draw_grid(struct drawing *drawing, double bottom)
{
	const struct chart *chart = drawing->chart;
	u64 step = 1000;

	for (int i = 0; (double)step * drawing->scale < 100 && step < UINT64_MAX / 5; i++)
		step = i % 3 == 1 ? step / 2 * 5 : step * 2;
	for (u64 offset = (step - chart->start % step) % step; offset <= chart->end - chart->start;
	     offset += step) {
		double x = x_of(drawing, chart->start + offset);

		buf__printf(
			drawing->out,
			"<line class=\"grid\" x1=\"%.1f\" y1=\"%d\" x2=\"%.1f\" y2=\"%.1f\"/>\n", x,
			HEADER_HEIGHT - 4, x, bottom);
		buf__seconds(&drawing->title, chart->start + offset, 1, false);
		draw_text(drawing, "time", x - 30, HEADER_HEIGHT - 7, buf__string(&drawing->title));
		drawing->title.len = 0;
		if (offset + step < offset)
			break;
	}
}

static void note_kinds(const struct lane *lane, bool *is_used)
{
	vec__for_each(span, &lane->spans)
		is_used[span->kind] = true;
}

static void draw_legend(struct drawing *drawing)
{
	const struct chart *chart = drawing->chart;
	bool is_used[SPAN_KINDS] = {};
	double x = LABEL_WIDTH;

	vec__for_each(index, &chart->cpu_rows) {
		note_kinds(&chart->cpus.items[*index].runs, is_used);
		note_kinds(&chart->cpus.items[*index].idle_states, is_used);
		note_kinds(&chart->cpus.items[*index].frequencies, is_used);
	}
	vec__for_each(index, &chart->task_rows) {
		note_kinds(&chart->tasks.items[*index].states, is_used);
		note_kinds(&chart->tasks.items[*index].calls, is_used);
	}
	draw_text(drawing, "title", 4, 22, "kperf timechart");
	buf__puts(drawing->out, "<g class=\"legend\">\n");
	for (int kind = 0; kind < SPAN_KINDS; kind++) {
		if (!is_used[kind])
			continue;
		draw_box(drawing, span_kind__name(kind), x, 12, &(struct band){ 12, .height = 12 });
		draw_text(drawing, "label", x + 16, 22, span_kind__name(kind));
		x += 32 + CHARACTER_WIDTH * (double)strlen(span_kind__name(kind));
	}
	buf__puts(drawing->out, "</g>\n");
}

void timechart_svg__write(const struct chart *chart, struct sink *sink)
{
	struct drawing drawing = { chart, sink, &sink->out,
				   .scale = (double)chart->options->width /
					    (double)(chart->end - chart->start) };
	double bottom = top_of(chart->cpu_rows.len + (chart->cpu_rows.len && chart->task_rows.len) +
			       chart->task_rows.len);
	u64 width = LABEL_WIDTH + chart->options->width + 2ULL * MARGIN;

	if (!text__to_u64(chart->options->highlight ?: "", &drawing.long_run))
		drawing.long_run = 0;
	buf__printf(&sink->out,
		    "<?xml version=\"1.0\" encoding=\"UTF-8\"?>\n"
		    "<svg xmlns=\"http://www.w3.org/2000/svg\" width=\"%" PRIu64
		    "\" height=\"%.0f\">\n"
		    "<style>%s</style>\n<rect width=\"100%%\" height=\"100%%\" fill=\"#fff\"/>\n",
		    width, bottom + MARGIN, style);
	draw_legend(&drawing);
	draw_grid(&drawing, bottom);
	vec__for_each(index, &chart->cpu_rows)
		draw_cpu(&drawing, *index);
	vec__for_each(index, &chart->task_rows)
		draw_task(&drawing, &chart->tasks.items[*index]);
	draw_wakeups(&drawing);
	buf__puts(&sink->out, "</svg>\n");
	buf__free(&drawing.title);
}
