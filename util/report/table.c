// SPDX-License-Identifier: GPL-2.0-or-later
#include "report/table.h"

#include "base/text.h"
#include "report/layout.h"

struct error *table__check_separator(const char *separator)
{
	if (separator && (!*separator || streq(separator, ".")))
		return error__usage(
			"the separator cannot be empty, or the '.' that replaces it in names");
	return NULL;
}

static bool reaches(const struct hist *hist, const struct row *row, double percent_limit)
{
	return percent_of(row__period(row), hist->totals.items[row->event].period) >= percent_limit;
}

void table__rows(const struct hist *hist, u32 event, double percent_limit, row_vec *rows)
{
	vec__for_each(row, &hist->rows)
		if (row->event == event && reaches(hist, row, percent_limit))
			vec__push(rows, row);
	hist__sort(hist, rows);
}

/* A column that a filter has left one value in becomes a line above the table. */
static void elide(struct layout *layout, const row_vec *rows, const char *name,
		  const struct intern_table *filter, struct buf *out)
{
	const struct columns *columns = layout->hist->columns;
	const struct column *column = columns__find(columns, name);
	size_t keys = 0;

	if (!column || !rows->len || intern__count(filter) != 1)
		return;
	for (size_t i = 0; i < columns->all.len; i++)
		keys += layout->widths.items[i] && !columns->all.items[i].type->metric;
	vec__for_each(row, rows)
		if (keys < 2 || !streq(hist__text(layout->hist, *row, column),
				       hist__text(layout->hist, *rows->items, column)))
			return;
	layout->widths.items[column - columns->all.items] = 0;
	buf__printf(out, "# %s: %s\n", name, (const char *)intern__get(filter, 0));
}

static void print_heading(struct layout *layout, const row_vec *rows, bool quiet, struct buf *out)
{
	const struct filter *filter = &layout->hist->cells.session->filter;
	size_t start = out->len;

	elide(layout, rows, "comm", &filter->comms, out);
	elide(layout, rows, "dso", &filter->dsos, out);
	elide(layout, rows, "symbol", &filter->symbols, out);
	if (quiet) {
		out->len = start;
		return;
	}
	buf__puts(out, "# ");
	layout__summary(layout, out);
	buf__printf(out, "\n# Event count (approx.): %" PRIu64 "\n#\n",
		    hist__table_total(layout->hist, layout->event).period);
	layout__titles(layout, "# ", out);
	if (!layout->separator) {
		layout__rules(layout, "\n# ", out);
		buf__puts(out, "\n#");
	}
	buf__putc(out, '\n');
}

/* The text of rows, by their index in the histogram. */
struct sheet {
	VEC(struct line {
		size_t start;
		size_t length;
	})
	lines;
	struct buf text;
};

/* Rows are measured and laid out in the order of memory, which is far faster than in their own. */
static void list_in_place(const struct hist *hist, const row_vec *rows, struct sheet *sheet,
			  row_vec *in_place)
{
	vec__resize(&sheet->lines, hist->rows.len);
	vec__for_each(row, rows)
		sheet->lines.items[*row - hist->rows.items].length = 1;
	for (size_t i = 0; i < hist->rows.len; i++)
		if (sheet->lines.items[i].length)
			vec__push(in_place, &hist->rows.items[i]);
}

static void fill_sheet(struct sheet *sheet, struct layout *layout, const row_vec *in_place)
{
	vec__for_each(row, in_place) {
		size_t start = sheet->text.len;

		layout__row(layout, *row, layout->separator ? "" : "  ", &sheet->text);
		buf__putc(&sheet->text, '\n');
		sheet->lines.items[*row - layout->hist->rows.items] =
			(struct line){ start, sheet->text.len - start };
	}
}

static struct error *print_table(struct hist *hist, const struct table_options *options, u32 event,
				 struct buf *out)
{
	AUTO_LAYOUT struct layout layout = { hist, options->separator,
					     .colour = options->colour && !options->separator };
	AUTO_VEC row_vec rows = {}, in_place = {};
	struct sheet sheet = {};
	struct callgraph graph = { &options->callgraph,
				   { .hist = hist },
				   hist->totals.items[event].period,
				   options->separator ?: ";",
				   hist->columns->symbol_leads,
				   layout.colour,
				   .out = out };
	struct error *err = NULL;

	table__rows(hist, event, options->percent_limit, &rows);
	rows.len = min(rows.len, options->max_rows ?: SIZE_MAX);
	list_in_place(hist, &rows, &sheet, &in_place);
	layout__measure(&layout, event, &in_place);
	callgraph__prepare(&graph, &rows);
	print_heading(&layout, &rows, options->quiet, out);
	fill_sheet(&sheet, &layout, &in_place);
	for (size_t i = 0; i < rows.len && !err; i++) {
		const struct line *line = &sheet.lines.items[rows.items[i] - hist->rows.items];

		buf__add(out, sheet.text.data + line->start, line->length);
		if (graph.tree.twigs.len)
			callgraph__print(&graph, rows.items[i]);
		err = buf__flush_if_full(out);
	}
	buf__puts(out, "\n\n");
	calltree__free(&graph.tree);
	vec__free(&sheet.lines);
	buf__free(&sheet.text);
	return err;
}

struct error *table__print(struct hist *hist, const struct table_options *options)
{
	AUTO_BUF struct buf out = {};

	if (!options->quiet && !options->is_live)
		buf__printf(&out, "#\n# Total Lost Samples: %" PRIu64 "\n#\n",
			    recording__lost(&hist->cells.session->recording));
	for (u32 event = 0; event < hist->seats.len; event++)
		TRY(hist__table_total(hist, event).samples ?
			    print_table(hist, options, event, &out) :
			    NULL);
	return buf__flush(&out);
}
