// SPDX-License-Identifier: GPL-2.0-or-later
#include "print/comparison-table.h"

#include <math.h>

#define WIDE 14

struct diff_printer {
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

static void measure(struct diff_printer *printer, const struct comparison *comparison)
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

	vec__for_each(column, &comparison->tables[SIDE_OLD]->hist->columns->all)
		if (!column->type->metric)
			add_column(printer, column->title, 0);
	vec__for_each(pair, &comparison->pairs) {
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

static void print_heading(struct diff_printer *printer, const struct comparison *comparison)
{
	const struct recording *recording =
		&table__session(comparison->tables[SIDE_OLD])->recording;

	buf__puts(printer->out, "# Event '");
	buf__text(printer->out, recording->events.all.items[comparison->events[SIDE_OLD]]->name);
	buf__puts(printer->out, "'\n#\n");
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

static void print_pair(struct diff_printer *printer, const struct pair *pair, u64 old_total)
{
	const struct comparison_options *options = printer->options;
	const struct weight *old = &pair->weights[SIDE_OLD];

	if (old->samples)
		put(printer, "  ", "%.2f%s", percent_of(old->period, old_total),
		    options->separator ? "" : "%");
	else
		put(printer, "  ", "%s", "");
	if (options->periods)
		put(printer, "", "%" PRIu64, old->period);
	if (isnan(pair->value))
		put(printer, "", "N/A");
	else if (options->compute >= COMPUTE_RATIO)
		put(printer, "", "%.*f", options->compute == COMPUTE_RATIO ? 6 : 0, pair->value);
	else
		put(printer, "", "%+.2f%%", pair->value);
	if (options->periods)
		put(printer, "", "%" PRIu64, pair->weights[SIDE_NEW].period);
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
	struct diff_printer printer = { options, .out = out };

	measure(&printer, comparison);
	if (!options->quiet)
		print_heading(&printer, comparison);
	vec__for_each(pair, &comparison->pairs)
		if (is_shown(pair, options))
			print_pair(&printer, pair, comparison__total(comparison, SIDE_OLD).period);
	vec__free(&printer.columns);
	buf__free(&printer.field);
}
