// SPDX-License-Identifier: GPL-2.0-or-later
#include "print/comparison-table.h"

#include <math.h>

#define WIDE 14

struct grid {
	const struct comparison_options *options;
	VEC(struct grid_column {
		const char *title;
		size_t width;
		bool is_number;
	})
	columns;
	size_t next; /* the column that the next field goes in */
	struct buf field;
	struct buf *out;
};

static void add_column(struct grid *grid, const char *title, size_t width)
{
	vec__push(&grid->columns, { title, max(width, strlen(title)), width > 0 });
}

static bool is_shown(const struct pair *pair, const struct comparison_options *options)
{
	return pair->weights[SIDE_OLD].samples || !options->baseline_only;
}

static void measure(struct grid *grid, const struct comparison *comparison)
{
	static const struct grid_column values[] = { { "Delta Abs", 9, true },
						     { "Delta", 7, true },
						     { "Ratio", WIDE, true },
						     { "Weighted diff", WIDE, true } };
	const struct comparison_options *options = grid->options;

	add_column(grid, "Baseline", 1);
	if (options->periods)
		add_column(grid, "Base period", WIDE);
	vec__push(&grid->columns, values[options->compute]);
	if (options->periods)
		add_column(grid, "Period", WIDE);

	size_t first_key = grid->columns.len;

	vec__for_each(column, &comparison->tables[SIDE_OLD]->hist->columns->all)
		if (!column->type->metric)
			add_column(grid, column->title, 0);
	vec__for_each(pair, &comparison->pairs) {
		const char *text = pair->cells;

		for (size_t i = first_key; i < grid->columns.len && is_shown(pair, options);
		     i++, text += strlen(text) + 1)
			grid->columns.items[i].width =
				max(grid->columns.items[i].width, strlen(text));
	}
	if (options->marks_noise)
		add_column(grid, "Noise", 0);
}

static PRINTF_LIKE(3, 4) void put(struct grid *grid, const char *lead, const char *format, ...)
{
	const struct grid_column *column = &grid->columns.items[grid->next];
	const char *separator = grid->options->separator;
	struct buf *out = grid->out;
	va_list args;

	grid->field.len = 0;
	va_start(args, format);
	buf__vprintf(&grid->field, format, args);
	va_end(args);
	if (separator)
		buf__field(out,
			   grid->next	? separator :
			   *lead == '#' ? lead :
					  "",
			   buf__string(&grid->field), separator);
	else
		buf__printf(out, "%s%*s", grid->next ? "  " : lead,
			    column->is_number ? (int)column->width : -(int)column->width,
			    buf__string(&grid->field));
	if (++grid->next < grid->columns.len)
		return;
	while (!separator && out->data[out->len - 1] == ' ')
		out->len--;
	buf__putc(out, '\n');
	grid->next = 0;
}

static void print_heading(struct grid *grid, const struct comparison *comparison)
{
	const struct recording *recording =
		&table__session(comparison->tables[SIDE_OLD])->recording;

	buf__puts(grid->out, "# Event '");
	buf__text(grid->out, recording->events.all.items[comparison->events[SIDE_OLD]]->name);
	buf__puts(grid->out, "'\n#\n");
	vec__for_each(column, &grid->columns)
		put(grid, "# ", "%s", column->title);
	if (grid->options->separator)
		return;
	vec__for_each(column, &grid->columns) {
		buf__puts(grid->out, column == grid->columns.items ? "# " : "  ");
		buf__fill(grid->out, '.', column->width);
	}
	buf__puts(grid->out, "\n#\n");
}

static void print_pair(struct grid *grid, const struct pair *pair, u64 old_total)
{
	const struct comparison_options *options = grid->options;
	const struct weight *old = &pair->weights[SIDE_OLD];

	if (old->samples)
		put(grid, "  ", "%.2f%s", percent_of(old->period, old_total),
		    options->separator ? "" : "%");
	else
		put(grid, "  ", "%s", "");
	if (options->periods)
		put(grid, "", "%" PRIu64, old->period);
	if (isnan(pair->value))
		put(grid, "", "N/A");
	else if (options->compute >= COMPUTE_RATIO)
		put(grid, "", "%.*f", options->compute == COMPUTE_RATIO ? 6 : 0, pair->value);
	else
		put(grid, "", "%+.2f%%", pair->value);
	if (options->periods)
		put(grid, "", "%" PRIu64, pair->weights[SIDE_NEW].period);
	for (const char *text = pair->cells;
	     grid->next && grid->next < grid->columns.len - options->marks_noise;
	     text += strlen(text) + 1)
		put(grid, "", "%s", text);
	if (options->marks_noise)
		put(grid, "", "%s", pair->value_is_noise ? "~" : "");
}

void comparison__print(const struct comparison *comparison,
		       const struct comparison_options *options, struct buf *out)
{
	struct grid grid = { options, .out = out };

	measure(&grid, comparison);
	if (!options->quiet)
		print_heading(&grid, comparison);
	vec__for_each(pair, &comparison->pairs)
		if (is_shown(pair, options))
			print_pair(&grid, pair, comparison__total(comparison, SIDE_OLD).period);
	vec__free(&grid.columns);
	buf__free(&grid.field);
}
