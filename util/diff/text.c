// SPDX-License-Identifier: GPL-2.0-or-later
#include "diff/formats.h"

#include <math.h>

#define WIDE 14

struct diff_printer {
	const struct comparison *comparison;
	const struct event_comparison *event;
	const struct comparison_options *options;
	VEC(struct diff_column {
		const char *title;
		size_t width;
		bool is_number;
	})
	columns;
	size_t next; /* the column that the next field goes in */
	struct buf field;
	struct buf *out;
};

static void add_column(struct diff_printer *printer, const char *title, size_t width)
{
	vec__push(&printer->columns, { title, max(width, strlen(title)), width > 0 });
}

static bool is_shown(const struct pair *pair, const struct comparison_options *options)
{
	return pair->weights[SIDE_OLD].samples || !options->baseline_only;
}

static void measure(struct diff_printer *printer)
{
	static const struct diff_column values[] = { { "Delta Abs", 9, true },
						     { "Delta", 7, true },
						     { "Ratio", WIDE, true },
						     { "Weighted diff", WIDE, true } };
	const struct comparison_options *options = printer->options;

	add_column(printer, "Baseline", 1);
	if (options->periods)
		add_column(printer, "Base period", WIDE);
	vec__push(&printer->columns, values[options->compute]);
	if (options->periods)
		add_column(printer, "Period", WIDE);

	size_t first_key = printer->columns.len;

	vec__for_each(key, &comparison__first_run(printer->comparison)->keys)
		add_column(printer, key->title, 0);
	vec__for_each(pair, &printer->event->pairs) {
		const char *text = pair->cells;

		for (size_t i = first_key; i < printer->columns.len && is_shown(pair, options);
		     i++, text += strlen(text) + 1)
			printer->columns.items[i].width =
				max(printer->columns.items[i].width, strlen(text));
	}
	if (options->marks_noise)
		add_column(printer, "Noise", 0);
}

static PRINTF_LIKE(3, 4) void put(struct diff_printer *printer, const char *lead,
				  const char *format, ...)
{
	const struct diff_column *column = &printer->columns.items[printer->next];
	const char *separator = printer->options->separator;
	struct buf *out = printer->out;
	va_list args;

	printer->field.len = 0;
	va_start(args, format);
	buf__vprintf(&printer->field, format, args);
	va_end(args);
	if (separator)
		buf__field(out,
			   printer->next ? separator :
			   *lead == '#'	 ? lead :
					   "",
			   buf__string(&printer->field), separator);
	else
		buf__printf(out, "%s%*s", printer->next ? "  " : lead,
			    column->is_number ? (int)column->width : -(int)column->width,
			    buf__string(&printer->field));
	if (++printer->next < printer->columns.len)
		return;
	while (!separator && out->data[out->len - 1] == ' ')
		out->len--;
	buf__putc(out, '\n');
	printer->next = 0;
}

static void print_notes(const struct diff_printer *printer)
{
	const struct comparison *comparison = printer->comparison;
	const struct pair *all = &printer->event->all;
	size_t old = comparison->runs[SIDE_OLD].len, new = comparison->runs[SIDE_NEW].len;

	if (old + new > SIDE_COUNT)
		buf__printf(
			printer->out,
			"# Runs: %zu and %zu. Cost: %+.2f%%, of which noise explains up to %.2f%%\n",
			old, new, all->cost_change, all->cost.margin);
	vec__for_each(pair, &comparison->binaries.all)
		if (binary_pair__is_renamed(pair))
			buf__printf(printer->out, "# %s was %s\n", binary_pair__name(pair),
				    pair->sides[SIDE_OLD]->name);
}

static void print_heading(struct diff_printer *printer)
{
	buf__puts(printer->out, "# Event '");
	buf__text(printer->out, printer->event->event->name);
	buf__puts(printer->out, "'\n");
	print_notes(printer);
	buf__puts(printer->out, "#\n");
	vec__for_each(column, &printer->columns)
		put(printer, "# ", "%s", column->title);
	if (printer->options->separator)
		return;
	vec__for_each(column, &printer->columns) {
		buf__puts(printer->out, column == printer->columns.items ? "# " : "  ");
		buf__fill(printer->out, '.', column->width);
	}
	buf__puts(printer->out, "\n#\n");
}

static void put_period(struct diff_printer *printer, const struct pair *pair, enum side side)
{
	if (printer->options->periods)
		put(printer, "", "%" PRIu64,
		    pair->weights[side].period / printer->comparison->runs[side].len);
}

static void print_pair(struct diff_printer *printer, const struct pair *pair)
{
	const struct comparison_options *options = printer->options;
	const struct weight *old = &pair->weights[SIDE_OLD];

	if (old->samples)
		put(printer, "  ", "%.2f%s",
		    percent_of(old->period, printer->event->totals[SIDE_OLD].period),
		    options->separator ? "" : "%");
	else
		put(printer, "  ", "%s", "");
	put_period(printer, pair, SIDE_OLD);
	if (isnan(pair->value))
		put(printer, "", "N/A");
	else if (options->compute >= COMPUTE_RATIO)
		put(printer, "", "%.*f", options->compute == COMPUTE_RATIO ? 6 : 0, pair->value);
	else
		put(printer, "", "%+.2f%%", pair->value);
	put_period(printer, pair, SIDE_NEW);
	for (const char *text = pair->cells;
	     printer->next && printer->next < printer->columns.len - options->marks_noise;
	     text += strlen(text) + 1)
		put(printer, "", "%s", text);
	if (options->marks_noise)
		put(printer, "", "%s", pair->value_is_noise ? "~" : "");
}

void comparison__print(const struct comparison *comparison,
		       const struct comparison_options *options, struct buf *out)
{
	vec__for_each(event, &comparison->events) {
		struct diff_printer printer = { comparison, event, options, .out = out };

		buf__puts(out, event == comparison->events.items ? "" : "\n");
		measure(&printer);
		if (!options->quiet)
			print_heading(&printer);
		vec__for_each(pair, &event->pairs)
			if (is_shown(pair, options))
				print_pair(&printer, pair);
		vec__free(&printer.columns);
		buf__free(&printer.field);
	}
}
