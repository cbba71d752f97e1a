// SPDX-License-Identifier: GPL-2.0-or-later
#include "diff/formats.h"

#include <math.h>

#include "diff/table.h"

#define WIDE 14
#define FORMULA_WIDTH 70
#define HISTOGRAM_WIDTH 17

struct diff_printer {
	const struct comparisons *comparisons;
	const struct comparison_options *options;
	struct diff_table table;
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

static void diff_printer__free(struct diff_printer *printer)
{
	diff_table__free(&printer->table);
	vec__free(&printer->columns);
	buf__free(&printer->field);
}

static const struct diff_run *baseline(const struct diff_printer *printer)
{
	return printer->comparisons->sides.items->runs.items;
}

/* A @width of 0 is for text. With more than two sides, a title has the number of its own. */
static void add_column(struct diff_printer *printer, const char *title, size_t side, size_t width)
{
	if (printer->comparisons->all.len > 1)
		title = arena__printf(&printer->table.arena, "%s/%zu", title, side);
	vec__push(&printer->columns, { title, max(width, strlen(title)), width > 0 });
}

static void add_side_columns(struct diff_printer *printer, size_t side)
{
	static const struct diff_column values[] = {
		[COMPUTE_DELTA_ABS] = { "Delta Abs", .width = 9 },
		[COMPUTE_DELTA] = { "Delta", .width = 7 },
		[COMPUTE_RATIO] = { "Ratio", .width = WIDE },
		[COMPUTE_WEIGHTED] = { "Weighted diff", .width = WIDE },
		[COMPUTE_CYCLES] = { "[Program Block Range] Cycles Diff", .width = FORMULA_WIDTH },
	};
	const struct comparison_options *options = printer->options;

	add_column(printer, values[options->compute].title, side, values[options->compute].width);
	if (options->histograms)
		add_column(printer, "stddev/Hist", side, HISTOGRAM_WIDTH);
	if (options->formulas)
		add_column(printer, "Formula", side, FORMULA_WIDTH);
	if (options->periods)
		add_column(printer, "Period", side, WIDE);
}

static void measure(struct diff_printer *printer)
{
	const struct comparison_options *options = printer->options;
	size_t sides = printer->comparisons->sides.len;

	add_column(printer, "Baseline", 0, 1);
	if (options->periods)
		add_column(printer, "Base period", 0, WIDE);
	for (size_t side = 1; side < sides; side++)
		add_side_columns(printer, side);

	size_t first_key = printer->columns.len;

	vec__for_each(key, &baseline(printer)->keys)
		vec__push(&printer->columns, { key->title, .width = strlen(key->title) });
	vec__for_each(row, &printer->table.rows) {
		const char *text = row->any->cells;

		for (size_t i = first_key; i < printer->columns.len; i++, text += strlen(text) + 1)
			printer->columns.items[i].width =
				max(printer->columns.items[i].width, strlen(text));
	}
	for (size_t side = 1; side < sides && options->marks_noise; side++)
		add_column(printer, "Noise", side, 0);
}

/* Ends the field whose text is in ->field. @lead goes before the first of a line. */
static void end_field(struct diff_printer *printer, const char *lead)
{
	const struct diff_column *column = &printer->columns.items[printer->next];
	const char *separator = printer->options->separator;
	struct buf *out = printer->out;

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
	printer->field.len = 0;
	if (++printer->next < printer->columns.len)
		return;
	while (!separator && out->data[out->len - 1] == ' ')
		out->len--;
	buf__putc(out, '\n');
	printer->next = 0;
}

static void put(struct diff_printer *printer, const char *lead, const char *text)
{
	buf__puts(&printer->field, text);
	end_field(printer, lead);
}

static void print_sides(const struct diff_printer *printer)
{
	const struct comparisons *comparisons = printer->comparisons;

	buf__puts(printer->out, "#\n# Data files:\n");
	for (size_t i = 0; i < comparisons->sides.len; i++) {
		buf__printf(printer->out, "#  [%zu] ", i);
		buf__text(printer->out, comparisons->sides.items[i].name);
		buf__puts(printer->out, i ? "\n" : " (Baseline)\n");
	}
}

/* With more than two recordings, a binary may have more names than its old and its new one. */
static void print_other_names(const struct comparisons *comparisons, struct buf *out)
{
	AUTO_INTERN struct intern_table seen = {};
	u32 id;

	vec__for_each(side, &comparisons->sides)
		vec__for_each(run, &side->runs)
			vec__for_each(binary, &run->binaries) {
				const struct binary_pair *pair =
					&comparisons->binaries.all.items[binary->paired];
				const char *name = binary_pair__name(pair);

				if (streq(binary->name, name) ||
				    (pair->sides[SIDE_OLD] &&
				     streq(binary->name, pair->sides[SIDE_OLD]->name)) ||
				    !intern__insert(&seen, binary->name, strlen(binary->name), &id))
					continue;
				buf__printf(out, "# %s is %s in ", name, binary->name);
				buf__text(out, run->path);
				buf__putc(out, '\n');
			}
}

static void print_notes(const struct diff_printer *printer)
{
	const struct comparisons *comparisons = printer->comparisons;

	for (size_t i = 0; i < comparisons->all.len; i++) {
		const struct event_comparison *event = printer->table.events[i];
		const diff_run_vec *runs = comparisons->all.items[i].runs;

		if (!event || runs[SIDE_OLD].len + runs[SIDE_NEW].len == SIDE_COUNT)
			continue;
		buf__printf(printer->out, comparisons->all.len > 1 ? "# Runs/%zu" : "# Runs",
			    i + 1);
		buf__printf(printer->out,
			    ": %zu and %zu. Cost: %+.2f%%, of which noise explains up to %.2f%%\n",
			    runs[SIDE_OLD].len, runs[SIDE_NEW].len, event->all.cost_change,
			    event->all.cost.margin);
	}
	vec__for_each(pair, &comparisons->binaries.all)
		if (binary_pair__is_renamed(pair))
			buf__printf(printer->out, "# %s was %s\n", binary_pair__name(pair),
				    pair->sides[SIDE_OLD]->name);
	print_other_names(comparisons, printer->out);
}

static void print_heading(struct diff_printer *printer)
{
	buf__puts(printer->out, "# Event '");
	buf__text(printer->out, printer->table.any->event->name);
	buf__puts(printer->out, "'\n");
	print_notes(printer);
	if (printer->comparisons->all.len > 1 || printer->options->names_sides)
		print_sides(printer);
	buf__puts(printer->out, "#\n");
	vec__for_each(column, &printer->columns)
		put(printer, "# ", column->title);
	if (printer->options->separator)
		return;
	vec__for_each(column, &printer->columns) {
		buf__puts(printer->out, column == printer->columns.items ? "# " : "  ");
		buf__fill(printer->out, '.', column->width);
	}
	buf__puts(printer->out, "\n#\n");
}

static void add_value(const struct pair *pair, const struct comparison_options *options,
		      struct buf *out)
{
	if (pair->block)
		buf__printf(out, "%s ", pair->block->range);
	if (isnan(pair->value))
		buf__puts(out, pair->block ? " N/A" : "N/A");
	else if (options->compute == COMPUTE_CYCLES)
		buf__printf(out, "%4.0f", pair->value);
	else if (options->compute >= COMPUTE_RATIO)
		buf__printf(out, "%.*f", options->compute == COMPUTE_RATIO ? 6 : 0, pair->value);
	else
		buf__printf(out, "%+.2f%%", pair->value);
}

/* It has bars, which are wider in bytes than on the screen, so it is padded here. */
static void add_histogram(const struct diff_printer *printer, const struct block_pair *block,
			  struct buf *out)
{
	size_t width = 0;

	block_cycles__draw(&block->sides[SIDE_OLD], &block->sides[SIDE_NEW], out);
	for (size_t i = 0; i < out->len; i++)
		width += (out->data[i] & 0xc0) != 0x80;
	if (!printer->options->separator)
		buf__fill(out, ' ', HISTOGRAM_WIDTH - min(width, HISTOGRAM_WIDTH));
}

static u64 mean_period(const struct comparison *comparison, const struct weight *weights,
		       enum side side)
{
	return weights[side].period / comparison->runs[side].len;
}

static void add_formula(struct diff_printer *printer, size_t column, const struct pair *pair)
{
	const struct comparison_options *options = printer->options;
	const struct comparison *comparison = &printer->comparisons->all.items[column];
	const struct weight *totals = printer->table.events[column]->totals;
	u64 old = mean_period(comparison, pair->weights, SIDE_OLD),
	    new = mean_period(comparison, pair->weights, SIDE_NEW);
	struct buf *out = &printer->field;

	if (options->compute == COMPUTE_RATIO)
		buf__printf(out, "%" PRIu64 " / %" PRIu64, new, old);
	else if (options->compute == COMPUTE_WEIGHTED)
		buf__printf(out, "(%" PRIu64 " * %" PRId64 ") - (%" PRIu64 " * %" PRId64 ")", new,
			    options->weights[SIDE_NEW], old, options->weights[SIDE_OLD]);
	else if (options->compute != COMPUTE_CYCLES)
		buf__printf(out,
			    "(%" PRIu64 " * 100 / %" PRIu64 ") - (%" PRIu64 " * 100 / %" PRIu64 ")",
			    new, mean_period(comparison, totals, SIDE_NEW), old,
			    mean_period(comparison, totals, SIDE_OLD));
	else if (!isnan(pair->value))
		buf__printf(out, "%" PRId64 " - %" PRId64,
			    block_cycles__mean(&pair->block->sides[SIDE_NEW]),
			    block_cycles__mean(&pair->block->sides[SIDE_OLD]));
}

/* The fields are blank if @pair is NULL. */
static void print_side(struct diff_printer *printer, size_t column, const struct pair *pair)
{
	const struct comparison_options *options = printer->options;

	if (pair)
		add_value(pair, options, &printer->field);
	end_field(printer, "");
	if (options->histograms) {
		if (pair)
			add_histogram(printer, pair->block, &printer->field);
		end_field(printer, "");
	}
	if (options->formulas) {
		if (pair)
			add_formula(printer, column, pair);
		end_field(printer, "");
	}
	if (options->periods) {
		if (pair)
			buf__printf(&printer->field, "%" PRIu64,
				    mean_period(&printer->comparisons->all.items[column],
						pair->weights, SIDE_NEW));
		end_field(printer, "");
	}
}

static void print_row(struct diff_printer *printer, const struct diff_row *row)
{
	const struct comparisons *comparisons = printer->comparisons;
	const struct comparison_options *options = printer->options;
	const struct weight *old = &row->any->weights[SIDE_OLD];
	const char *text = row->any->cells;

	if (old->samples)
		buf__printf(&printer->field, "%.2f%s",
			    percent_of(old->period, printer->table.any->totals[SIDE_OLD].period),
			    options->separator ? "" : "%");
	end_field(printer, "  ");
	if (options->periods) {
		buf__printf(&printer->field, "%" PRIu64,
			    mean_period(comparisons->all.items, row->any->weights, SIDE_OLD));
		end_field(printer, "");
	}
	for (size_t i = 0; i < comparisons->all.len; i++)
		print_side(printer, i, row->pairs[i]);
	for (size_t i = 0; i < baseline(printer)->keys.len; i++, text += strlen(text) + 1)
		put(printer, "", text);
	for (size_t i = 0; i < comparisons->all.len && options->marks_noise; i++)
		put(printer, "", row->pairs[i] && row->pairs[i]->value_is_noise ? "~" : "");
}

void comparisons__print(const struct comparisons *comparisons,
			const struct comparison_options *options, struct buf *out)
{
	bool is_first = true;

	vec__for_each(event, &comparisons->sides.items->runs.items->events.all) {
		GUARD(diff_printer__free)
		struct diff_printer printer = { comparisons, options, .out = out };

		diff_table__make(&printer.table, comparisons, *event, options);
		if (!printer.table.any)
			continue;
		buf__puts(out, is_first ? "" : "\n");
		is_first = false;
		measure(&printer);
		if (!options->quiet)
			print_heading(&printer);
		vec__for_each(row, &printer.table.rows)
			print_row(&printer, row);
	}
}
