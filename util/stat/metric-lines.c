// SPDX-License-Identifier: GPL-2.0-or-later
#include "stat/metric-lines.h"

#include <math.h>

#include "base/text.h"
#include "base/utf8.h"
#include "io/log.h"
#include "stat/formulas.h"

#define COLUMN_WIDTH 20

struct column {
	const struct event *event;
	const char *heading;
	const struct chosen_metric *metric; /* NULL for the one that follows from the event */
};

typedef VEC(struct column) column_vec;

static bool has_heading(const column_vec *columns, const char *heading)
{
	vec__for_each(column, columns)
		if (streq(column->heading, heading))
			return true;
	return false;
}

/* The event's name comes first where the unit alone does not say what is meant. */
static void add_column(column_vec *columns, const struct count *count, struct arena *arena)
{
	const char *unit = count_metrics__kind(count->event).unit,
		   *cgroup = count->options->cgroup_name;

	if (!unit || count->options->unsupported)
		return;

	const char *heading = cgroup ? arena__printf(arena, "%s %s", unit, cgroup) : unit;

	if (starts_with(unit, "of all") || has_heading(columns, heading) ||
	    (count->options->is_hybrid && !count->options->merged_name))
		heading = arena__printf(arena, "%s %s", count__name(count), heading);
	vec__push(columns, { count->event, heading, NULL });
}

static void add_named_column(column_vec *columns, const struct results *counts,
			     const struct count *count, const struct chosen_metric *metric,
			     struct arena *arena)
{
	const char *heading = count_formulas__heading(metric, arena);
	const char *core = metric->definition->core_pmu, *cgroup = count->options->cgroup_name;

	if (core && counts->scope->metrics->context.inputs.cores.len > 1)
		heading = arena__printf(arena, "%s [%s]", heading, core);
	if (cgroup)
		heading = arena__printf(arena, "%s %s", heading, cgroup);
	vec__push(columns, { count->event, heading, metric });
}

/* They are in the order in which they were asked for, for one cgroup after another. */
static void add_named_columns(column_vec *columns, const struct results *counts,
			      const struct hashmap *by_event, struct arena *arena)
{
	const struct metric_set *set = counts->scope->metrics;

	for (size_t first = 0; set && first < counts->scope->selection->events.all.len;
	     first += set->event_count) {
		vec__for_each(metric, &set->all) {
			const struct count *count =
				hashmap__get_pointer(by_event, first + metric->event);

			if (count)
				add_named_column(columns, counts, count, metric, arena);
		}
	}
}

static void list_columns(const struct results *counts, column_vec *columns, struct arena *arena)
{
	AUTO_HASHMAP struct hashmap by_event = {};

	vec__for_each(count, &counts->rows)
		hashmap__set_pointer(&by_event, count->event->index, count);
	vec__for_each(event, &counts->scope->selection->events.all) {
		const struct count *count = hashmap__get_pointer(&by_event, (*event)->index);

		if (count && !count_formulas__own_event(counts->scope, *event))
			add_column(columns, count, arena);
	}
	add_named_columns(columns, counts, &by_event, arena);
}

static void print_cell(const struct count_printer *printer, const struct column *column,
		       const char *text, struct json *json)
{
	size_t width = max(COLUMN_WIDTH, utf8__count(column->heading) + 1);

	if (printer->layout->json) {
		json__string(json, column->heading, text);
	} else if (printer->layout->separator) {
		count_printer__field(printer, text);
		buf__puts(printer->out, printer->layout->separator);
	} else {
		buf__fill(printer->out, ' ', width - min(width, utf8__count(text)));
		buf__text(printer->out, text);
		buf__putc(printer->out, ' ');
	}
}

/* The caller frees it. */
static char *format_metric(const struct count_printer *printer, const struct column *column,
			   const struct count *count)
{
	AUTO_ARENA struct arena arena = {};
	bool is_table = count_layout__is_table(printer->layout);

	if (!count)
		return xstrdup("");

	struct count_metric metric =
		column->metric ?
			count_formulas__value(printer->counts, count, column->metric, &arena) :
			count_metrics__derive(printer->counts, count);

	if (!metric.unit || isnan(metric.value))
		return xstrdup(metric.unit && is_table ? NO_VALUE : "");
	return xasprintf("%.*f%s", metric.decimals, metric.value,
			 metric.is_percentage && is_table ? "%" : "");
}

/* Takes the lines of one place, and returns the first of the next. */
static const struct count_line *print_place(const struct count_printer *printer,
					    const column_vec *columns,
					    const struct count_line *line,
					    const struct count_line *end)
{
	AUTO_HASHMAP struct hashmap by_event = {};
	const struct count_line *widest = line;
	struct place place = line->place;
	struct json json;

	for (; line < end && line->place.kind == place.kind && line->place.id == place.id; line++) {
		hashmap__set_pointer(&by_event, line->count->event->index, (void *)line->count);
		widest = line->count->cpus > widest->count->cpus ? line : widest;
	}
	count_printer__start_line(printer, widest, &json);
	vec__for_each(column, columns) {
		AUTO_FREE char *text = format_metric(
			printer, column, hashmap__get_pointer(&by_event, column->event->index));

		print_cell(printer, column, text, &json);
	}
	if (printer->layout->json)
		json__end_object(&json);
	else
		buf__putc(printer->out, '\n');
	return line;
}

void metric_lines__warn_if_empty(const struct selection *selection)
{
	vec__for_each(event, &selection->events.all)
		if (count_metrics__kind(*event).unit &&
		    !selection->options.items[(*event)->index].unsupported)
			return;
	log__warn("--metric-only has nothing to show: none of the supported events has a metric");
}

void metric_lines__print(const struct count_printer *printer, bool with_heading)
{
	AUTO_ARENA struct arena arena = {};
	AUTO_VEC count_line_vec lines = {};
	AUTO_VEC column_vec columns = {};

	list_columns(printer->counts, &columns, &arena);
	count_printer__list_lines(printer, true, &lines);
	if (with_heading && !printer->layout->json) {
		count_printer__start_heading(printer);
		vec__for_each(column, &columns)
			print_cell(printer, column, column->heading, NULL);
		buf__putc(printer->out, '\n');
	}
	for (const struct count_line *line = lines.items; line && line <= vec__last(&lines);)
		line = print_place(printer, &columns, line, lines.items + lines.len);
}
