// SPDX-License-Identifier: GPL-2.0-or-later
#include "print/table.h"

#include "base/pool.h"
#include "base/text.h"
#include "output/stdout.h"
#include "print/layout.h"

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

static void list_rows(const struct hist *hist, u32 event, double percent_limit, row_vec *rows)
{
	vec__for_each(row, &hist->rows)
		if (row->event == event && reaches(hist, row, percent_limit))
			vec__push(rows, row);
}

void table__rows(const struct hist *hist, u32 event, double percent_limit, row_vec *rows)
{
	list_rows(hist, event, percent_limit, rows);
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

struct line {
	size_t start, length;
};

/* A table's rows are laid out in the order of memory, which is the fastest, while they are sorted.
 */
struct sheet {
	struct layout layout;
	row_vec rows, sorted;
	VEC(struct line) lines; /* by the index of a row in the histogram */
	struct buf text;	/* starts with the heading */
	size_t heading_length;
	bool quiet;
};

static void fill_sheet(struct sheet *sheet)
{
	struct layout *layout = &sheet->layout;

	layout__measure(layout, layout->event, &sheet->rows);
	print_heading(layout, &sheet->rows, sheet->quiet, &sheet->text);
	sheet->heading_length = sheet->text.len;
	vec__resize(&sheet->lines, layout->hist->rows.len);
	vec__for_each(row, &sheet->rows) {
		size_t start = sheet->text.len;

		layout__row(layout, *row, layout->separator ? "" : "  ", &sheet->text);
		buf__putc(&sheet->text, '\n');
		sheet->lines.items[*row - layout->hist->rows.items] =
			(struct line){ start, sheet->text.len - start };
	}
}

static void fill_or_sort(void *context, size_t job)
{
	struct sheet *sheet = context;

	if (!job) {
		fill_sheet(sheet);
		return;
	}
	vec__for_each(row, &sheet->rows)
		vec__push(&sheet->sorted, *row);
	hist__sort(sheet->layout.hist, &sheet->sorted);
}

static void sheet__free(struct sheet *sheet)
{
	layout__free(&sheet->layout);
	vec__free(&sheet->rows);
	vec__free(&sheet->sorted);
	vec__free(&sheet->lines);
	buf__free(&sheet->text);
}

static struct error *print_table(struct hist *hist, const struct table_options *options, u32 event,
				 struct buf *out)
{
	bool colour = options->colour && !options->separator;
	GUARD(sheet__free)
	struct sheet sheet = { { hist, options->separator, colour, .event = event },
			       .quiet = options->quiet };
	struct callgraph graph = { &options->callgraph,
				   { .hist = hist },
				   hist->totals.items[event].period,
				   options->separator ?: ";",
				   hist->columns->symbol_leads,
				   colour,
				   .out = out };
	struct error *err = NULL;

	(options->max_rows ? table__rows : list_rows)(hist, event, options->percent_limit,
						      &sheet.rows);
	sheet.rows.len = min(sheet.rows.len, options->max_rows ?: SIZE_MAX);
	pool__for_each(2, 2, fill_or_sort, &sheet);
	callgraph__prepare(&graph, &sheet.sorted);
	buf__add(out, sheet.text.data, sheet.heading_length);
	for (size_t i = 0; i < sheet.sorted.len && !err; i++) {
		const struct line *line =
			&sheet.lines.items[sheet.sorted.items[i] - hist->rows.items];

		buf__add(out, sheet.text.data + line->start, line->length);
		if (graph.tree.twigs.len)
			callgraph__print(&graph, sheet.sorted.items[i]);
		err = buf__flush_if_full(out);
	}
	buf__puts(out, "\n\n");
	calltree__free(&graph.tree);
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
