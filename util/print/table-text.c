// SPDX-License-Identifier: GPL-2.0-or-later
#include "print/table-text.h"

#include "base/pool.h"
#include "base/text.h"
#include "output/stdout.h"
#include "print/layout.h"
#include "profile/hierarchy.h"
#include "profile/sort.h"

#define FIGURE_MARGIN 12 /* a percentage, with the spaces on both sides */

struct error *table_text__check_separator(const char *separator)
{
	if (separator && (!*separator || streq(separator, ".")))
		return error__usage(
			"the separator cannot be empty, or the '.' that replaces it in names");
	return NULL;
}

/* A column that a filter has left one value in becomes a line above the table. */
static void elide(struct layout *layout, const row_vec *rows, const char *name,
		  const struct intern_table *filter, struct buf *out)
{
	const struct columns *columns = layout->table->hist->columns;
	const struct column *column = columns__find(columns, name);
	size_t keys = 0;

	if (!column || !rows->len || columns->levels || intern__count(filter) != 1)
		return;
	for (size_t i = 0; i < columns->all.len; i++)
		keys += layout->widths.items[i] && !columns->all.items[i].type->metric;
	vec__for_each(row, rows)
		if (keys < 2 || !streq(table__text(layout->table, *row, column),
				       table__text(layout->table, *rows->items, column)))
			return;
	layout->widths.items[column - columns->all.items] = 0;
	buf__printf(out, "# %s: %s\n", name, (const char *)intern__get(filter, 0));
}

/* The shares are of the same total as those of the rows. */
static void print_states(const struct table *table, u32 index, struct buf *out)
{
	const u64 *time_in = table->hist->time_in;

	if (!event__has_states(table__session(table)->recording.events.all.items[index]))
		return;
	for (enum thread_state state = 0; state < THREAD_STATE_COUNT; state++)
		if (time_in[state])
			buf__printf(out, "# %-8s %6.2f%% %12.3f ms\n", thread_state__name(state),
				    percent_of(time_in[state], table->totals.items[index].period),
				    (double)time_in[state] / 1e6);
	buf__puts(out, "#\n");
}

static void print_total(const struct layout *layout, struct buf *out)
{
	const struct hist *hist = layout->table->hist;
	u64 total = table__group_total(layout->table, layout->event).period;
	const char *lead = "\n# Sort order   : ";

	if (hist->unit != UNIT_LATENCY) {
		buf__printf(out, "\n# Event count (approx.): %" PRIu64 "\n#\n", total);
		return;
	}
	buf__printf(out, "\n# Total weight : %" PRIu64, total);
	vec__for_each(column, &hist->columns->all) {
		if (column->type->metric)
			continue;
		buf__puts(out, lead);
		buf__text(out, column->type->alias ?: column->type->name ?: column->title);
		lead = ",";
	}
	buf__puts(out, "\n#\n");
}

static void print_heading(struct layout *layout, const row_vec *rows, bool quiet, struct buf *out)
{
	const struct filter *filter = &table__session(layout->table)->filter;
	size_t start = out->len;

	elide(layout, rows, "comm", &filter->comms.names, out);
	/* These columns show a branch's target, but the filter may have matched its source. */
	if (layout->table->hist->unit != UNIT_BRANCH) {
		elide(layout, rows, "dso", &filter->dsos.names, out);
		elide(layout, rows, "symbol", &filter->symbols.names, out);
	}
	if (quiet) {
		out->len = start;
		return;
	}
	buf__puts(out, "# ");
	layout__summary(layout, out);
	print_total(layout, out);
	print_states(layout->table, layout->event, out);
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

/* Rows are formatted in memory order, which is fastest, while another thread sorts them. */
struct formatted_rows {
	struct layout layout;
	row_vec rows, sorted;
	VEC(struct line) lines; /* by the index of a row in the table */
	struct buf text;	/* starts with the heading */
	size_t heading_length;
	bool quiet;
};

static void format_rows(struct formatted_rows *formatted)
{
	struct layout *layout = &formatted->layout;

	layout__measure(layout, layout->event, &formatted->rows);
	print_heading(layout, &formatted->rows, formatted->quiet, &formatted->text);
	formatted->heading_length = formatted->text.len;
	vec__resize(&formatted->lines, layout->table->rows.len);
	vec__for_each(row, &formatted->rows) {
		size_t start = formatted->text.len;

		layout__row(layout, *row, layout->separator ? "" : "  ", &formatted->text);
		buf__putc(&formatted->text, '\n');
		formatted->lines.items[*row - layout->table->rows.items] =
			(struct line){ start, formatted->text.len - start };
	}
}

static void format_or_sort(void *context, size_t job)
{
	struct formatted_rows *formatted = context;

	if (!job) {
		format_rows(formatted);
		return;
	}
	vec__for_each(row, &formatted->rows)
		vec__push(&formatted->sorted, *row);
	table__sort(formatted->layout.table, &formatted->sorted);
}

static void formatted_rows__free(struct formatted_rows *formatted)
{
	layout__free(&formatted->layout);
	vec__free(&formatted->rows);
	vec__free(&formatted->sorted);
	vec__free(&formatted->lines);
	buf__free(&formatted->text);
}

void table_text__list_rows(const struct table *table, const struct table_text_options *options,
			   u32 event, row_vec *rows)
{
	/* Small rows of a hierarchy still count towards those above them. */
	table__list_rows(table, event,
			 table->hist->columns->levels ? (struct row_threshold){} :
							table_text__threshold(options),
			 rows);
}

static struct error *print_flat(struct formatted_rows *formatted, struct callgraph *graph,
				u64 max_rows)
{
	struct table *table = formatted->layout.table;

	/* The columns are measured by the rows that are shown. */
	if (max_rows && formatted->rows.len > max_rows) {
		table__sort(table, &formatted->rows);
		formatted->rows.len = max_rows;
	}
	pool__for_each(2, 2, format_or_sort, formatted);
	callgraph__prepare(graph, &formatted->sorted);
	buf__add(graph->out, formatted->text.data, formatted->heading_length);
	vec__for_each(row, &formatted->sorted) {
		const struct line *line = &formatted->lines.items[*row - table->rows.items];

		buf__add(graph->out, formatted->text.data + line->start, line->length);
		if (graph->tree.frames.len)
			callgraph__print(graph, *row);
		TRY(buf__flush_if_full(graph->out));
	}
	return NULL;
}

static struct error *print_hierarchy(struct formatted_rows *formatted, struct callgraph *graph,
				     const struct table_text_options *options)
{
	struct layout *layout = &formatted->layout;
	u32 levels = layout->table->hist->columns->levels;
	AUTO_HIERARCHY struct hierarchy tree = {};

	hierarchy__build(&tree, layout->table, &formatted->rows, table_text__threshold(options));
	layout__measure(layout, layout->event, &tree.rows);
	print_heading(layout, &tree.rows, options->quiet, graph->out);
	callgraph__prepare(graph, &tree.rows);
	for (size_t i = 0; i < min(tree.rows.len, options->max_rows ?: SIZE_MAX); i++) {
		layout->level = tree.levels.items[i];
		layout__row(layout, tree.rows.items[i], layout->separator ? "" : "  ", graph->out);
		buf__putc(graph->out, '\n');
		callgraph__print(graph, tree.rows.items[i]);
		if (layout->level + 1 < levels && !layout->separator && !options->least_samples &&
		    (i + 1 == tree.rows.len || tree.levels.items[i + 1] <= layout->level))
			buf__printf(graph->out, "%*sno entry >= %.2f%%\n",
				    (int)(LEVEL_INDENT * (layout->level + levels) + FIGURE_MARGIN),
				    "", options->percent_limit);
		TRY(buf__flush_if_full(graph->out));
	}
	return NULL;
}

static struct error *print_table(struct table *table, const struct table_text_options *options,
				 u32 event, struct buf *out)
{
	const struct hist *hist = table->hist;
	bool colour = options->colour && !options->separator;
	GUARD(formatted_rows__free)
	struct formatted_rows formatted = { { table, options->separator, colour, &options->widths,
					      .event = event },
					    .quiet = options->quiet };
	struct callgraph graph = { &options->callgraph,
				   { .table = table },
				   table->totals.items[event].period,
				   options->separator ?: ";",
				   hist->columns->symbol_leads,
				   colour,
				   .out = out };

	table_text__list_rows(table, options, event, &formatted.rows);

	struct error *err = hist->columns->levels ?
				    print_hierarchy(&formatted, &graph, options) :
				    print_flat(&formatted, &graph, options->max_rows);

	buf__puts(out, "\n\n");
	calltree__free(&graph.tree);
	return err;
}

struct error *table_text__print(struct table *table, const struct table_text_options *options)
{
	AUTO_BUF struct buf out = {};

	if (!options->quiet && !options->is_live)
		buf__printf(&out, "#\n# Total Lost Samples: %" PRIu64 "\n#\n",
			    recording__lost(&table__session(table)->recording));
	for (u32 event = 0; event < table->groups.len; event++)
		TRY(table__group_total(table, event).samples ?
			    print_table(table, options, event, &out) :
			    NULL);
	return buf__flush(&out);
}
