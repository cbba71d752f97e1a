// SPDX-License-Identifier: GPL-2.0-or-later
#include "report/table.h"

#include <stdio.h>

#include "base/text.h"

#define PERCENT_WIDTH 8
#define COUNT_WIDTH 12

struct table {
	struct hist *hist;
	const struct table_options *options;
	u32_vec widths;
	struct weight total;
	struct buf out;
};

static bool is_percentage(enum metric metric)
{
	return metric != METRIC_SAMPLES && metric != METRIC_PERIOD;
}

static double percent(u64 part, u64 whole)
{
	return whole ? 100.0 * (double)part / (double)whole : 0;
}

static const char *cell_text(const struct table *table, const struct row *row,
			     const struct column *column)
{
	return cells__get(&table->hist->cells, hist__cell(table->hist, row, column))->text;
}

static void measure(struct table *table, const row_vec *rows)
{
	table->widths.len = 0;
	vec__for_each(column, &table->hist->columns->all) {
		enum metric metric = column->type->metric;
		size_t width = !metric		     ? strlen(column->title) :
			       is_percentage(metric) ? PERCENT_WIDTH :
						       COUNT_WIDTH;

		for (size_t i = 0; !metric && i < rows->len; i++) {
			size_t length = strlen(cell_text(table, rows->items[i], column));

			width = max(width, length);
		}
		vec__push(&table->widths, width);
	}
}

static void print_field(struct table *table, size_t index, const char *text, const char *first_lead)
{
	const struct columns *columns = table->hist->columns;
	const char *separator = table->options->separator;
	size_t length = strlen(text), width = table->widths.items[index];
	size_t padding = width > length ? width - length : 0;
	bool is_number = columns->all.items[index].type->metric;

	if (separator) {
		buf__field(&table->out,
			   index	      ? separator :
			   *first_lead == '#' ? first_lead :
						"",
			   text + strspn(text, " "), separator);
		return;
	}
	buf__puts(&table->out, index ? "  " : first_lead);
	buf__fill(&table->out, ' ', is_number ? padding : 0);
	buf__add(&table->out, text, length);
	buf__fill(&table->out, ' ', is_number || index + 1 == columns->all.len ? 0 : padding);
}

static void print_heading(struct table *table, const struct event *event)
{
	const struct columns *columns = table->hist->columns;
	u64 samples = table->total.samples;
	const char *unit = " KMG";

	for (; samples > 1000 && unit[1]; unit++)
		samples /= 1000;
	buf__printf(&table->out, "# Samples: %" PRIu64 "%c of event '", samples, *unit);
	buf__text(&table->out, event->name);
	buf__printf(&table->out, "'\n# Event count (approx.): %" PRIu64 "\n#\n",
		    table->total.period);
	for (size_t i = 0; i < columns->all.len; i++)
		print_field(table, i, columns->all.items[i].title, "# ");
	buf__putc(&table->out, '\n');
	if (table->options->separator)
		return;
	for (size_t i = 0; i < columns->all.len; i++) {
		buf__puts(&table->out, i ? "  " : "# ");
		buf__fill(&table->out, '.', table->widths.items[i]);
	}
	buf__puts(&table->out, "\n#\n");
}

static void print_row(struct table *table, const struct row *row)
{
	const struct columns *columns = table->hist->columns;

	for (size_t i = 0; i < columns->all.len; i++) {
		const struct column *column = &columns->all.items[i];
		enum metric metric = column->type->metric;
		char number[32];

		if (metric && is_percentage(metric))
			snprintf(number, sizeof(number), "%.2f%%",
				 percent(row->metrics[metric], table->total.period));
		else if (metric)
			snprintf(number, sizeof(number), "%" PRIu64, row->metrics[metric]);
		print_field(table, i, metric ? number : cell_text(table, row, column), "  ");
	}
	buf__putc(&table->out, '\n');
}

static bool is_shown(const struct hist *hist, const struct table_options *options,
		     const struct row *row)
{
	return percent(row__period(row), hist->totals.items[row->event].period) >=
	       options->percent_limit;
}

static struct error *print_event(struct table *table, const struct event *event)
{
	struct hist *hist = table->hist;
	const struct table_options *options = table->options;
	AUTO_VEC row_vec rows = {};
	struct callgraph graph = { &options->callgraph,		{ .hist = hist },
				   table->total.period,		options->separator ?: ";",
				   hist->columns->symbol_leads, &table->out };
	struct error *err = NULL;

	hist__sorted_rows(hist, event->index, &rows);
	measure(table, &rows);
	if (!options->quiet)
		print_heading(table, event);
	for (size_t i = 0; i < rows.len && !err; i++) {
		if (!is_shown(hist, options, rows.items[i]))
			continue;
		print_row(table, rows.items[i]);
		if (rows.items[i]->paths.len)
			callgraph__print(&graph, rows.items[i]);
		err = buf__flush_if_full(&table->out);
	}
	buf__puts(&table->out, "\n\n");
	calltree__free(&graph.tree);
	return err;
}

struct error *table__print(struct hist *hist, const struct table_options *options)
{
	const struct recording *recording = &hist->cells.session->recording;
	struct table table = { .hist = hist, .options = options };
	struct error *err = NULL;
	bool any_graph = false;

	vec__for_each(row, &hist->rows)
		any_graph |= row->wants_paths =
			is_shown(hist, options, row) &&
			callgraph__may_print(&options->callgraph, row,
					     hist->totals.items[row->event].period);
	if (any_graph)
		hist__collect_paths(hist);
	if (!options->quiet)
		buf__printf(&table.out, "#\n# Total Lost Samples: %" PRIu64 "\n#\n",
			    recording__lost(recording));
	for (size_t i = 0; i < recording->events.all.len && !err; i++) {
		table.total = hist->totals.items[i];
		if (table.total.samples)
			err = print_event(&table, recording->events.all.items[i]);
	}
	err = err ?: buf__flush(&table.out);
	buf__free(&table.out);
	vec__free(&table.widths);
	return err;
}
