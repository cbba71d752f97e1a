// SPDX-License-Identifier: GPL-2.0-or-later
#include "print/table-text.h"

#include "base/pool.h"
#include "base/text.h"
#include "output/stdout.h"
#include "print/layout.h"
#include "profile/hierarchy.h"
#include "profile/sort.h"

#define BLOCK_ROWS 2048
#define MAX_BLOCKS 8
#define LOOK_AHEAD ((size_t)2)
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

/* Some rows that follow each other, as one thread formats them. */
struct row_block {
	struct layout layout;
	struct row *const *rows;
	size_t count;
	struct buf text;
	size_t ends[BLOCK_ROWS]; /* of their lines */
};

struct listed_rows {
	struct layout layout;
	row_vec rows, sorted;
	struct buf *out;
	bool quiet;
};

static void measure_or_sort(void *context, size_t job)
{
	struct listed_rows *listed = context;

	if (job) {
		layout__measure(&listed->layout, listed->layout.event, &listed->rows);
		print_heading(&listed->layout, &listed->rows, listed->quiet, listed->out);
		return;
	}
	vec__for_each(row, &listed->rows)
		vec__push(&listed->sorted, *row);
	table__sort(listed->layout.table, &listed->sorted);
}

static void listed_rows__free(struct listed_rows *listed)
{
	layout__free(&listed->layout);
	vec__free(&listed->rows);
	vec__free(&listed->sorted);
}

/* Sorted rows are scattered in memory, and each step from a row to its text is a cache miss. */
static inline void prefetch_rows(const struct row_block *block, size_t at)
{
	const struct table *table = block->layout.table;
	size_t last = table->index.location_keys.len - 1;
	struct row *const *rows = block->rows + at;

	if (at + 4 * LOOK_AHEAD >= block->count || !table->index.location_keys.len)
		return;
	prefetch(rows[4 * LOOK_AHEAD]);
	prefetch(rows[4 * LOOK_AHEAD]->metrics + METRIC_OVERHEAD);
	prefetch(table__location_cells(table, rows[3 * LOOK_AHEAD]));
	prefetch(table->cells.table.values.items +
		 table__location_cells(table, rows[2 * LOOK_AHEAD])[last]);
	prefetch(cells__get(&table->cells, table__location_cells(table, rows[LOOK_AHEAD])[last])
			 ->text);
}

static void format_block(void *blocks, size_t index)
{
	struct row_block *block = (struct row_block *)blocks + index;

	block->text.len = 0;
	for (size_t i = 0; i < block->count; i++) {
		prefetch_rows(block, i);
		layout__row(&block->layout, block->rows[i], block->layout.separator ? "" : "  ",
			    &block->text);
		buf__putc(&block->text, '\n');
		block->ends[i] = block->text.len;
	}
}

static struct error *print_block(struct row_block *block, struct callgraph *graph)
{
	if (!graph->tree.frames.len)
		return buf__flush(graph->out) ?: buf__flush(&block->text);
	for (size_t i = 0, start = 0; i < block->count; start = block->ends[i++]) {
		buf__add(graph->out, block->text.data + start, block->ends[i] - start);
		callgraph__print(graph, block->rows[i]);
		TRY(buf__flush_if_full(graph->out));
	}
	return NULL;
}

static struct error *print_rows(const struct listed_rows *listed, struct callgraph *graph)
{
	size_t most = min(listed->sorted.len / BLOCK_ROWS + 1, MAX_BLOCKS), count;
	AUTO_FREE struct row_block *blocks = xcalloc(most, sizeof(*blocks));
	struct error *err = NULL;

	for (size_t i = 0; i < most; i++) {
		blocks[i].layout = listed->layout;
		blocks[i].layout.cell = (struct buf){};
	}
	for (size_t done = 0; done < listed->sorted.len && !err;) {
		for (count = 0; count < most && done < listed->sorted.len; count++) {
			blocks[count].rows = listed->sorted.items + done;
			done += blocks[count].count = min(listed->sorted.len - done, BLOCK_ROWS);
		}
		pool__for_each(count, count, format_block, blocks);
		for (size_t i = 0; i < count && !err; i++)
			err = print_block(&blocks[i], graph);
	}
	for (size_t i = 0; i < most; i++) {
		buf__free(&blocks[i].layout.cell);
		buf__free(&blocks[i].text);
	}
	return err;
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

static struct error *print_flat(struct listed_rows *listed, struct callgraph *graph, u64 max_rows)
{
	struct table *table = listed->layout.table;

	/* The columns are measured by the rows that are shown. */
	if (max_rows && listed->rows.len > max_rows) {
		table__sort(table, &listed->rows);
		listed->rows.len = max_rows;
	}
	pool__for_each(2, listed->rows.len > BLOCK_ROWS ? 2 : 1, measure_or_sort, listed);
	callgraph__prepare(graph, &listed->sorted);
	return print_rows(listed, graph);
}

static struct error *print_hierarchy(struct listed_rows *listed, struct callgraph *graph,
				     const struct table_text_options *options)
{
	struct layout *layout = &listed->layout;
	u32 levels = layout->table->hist->columns->levels;
	AUTO_HIERARCHY struct hierarchy tree = {};

	hierarchy__build(&tree, layout->table, &listed->rows, table_text__threshold(options));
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
	GUARD(listed_rows__free)
	struct listed_rows listed = { { table, options->separator, colour, &options->widths,
					.event = event },
				      .out = out,
				      .quiet = options->quiet };
	struct callgraph graph = { &options->callgraph,
				   { .table = table },
				   table->totals.items[event].period,
				   options->separator ?: ";",
				   hist->columns->symbol_leads,
				   colour,
				   .out = out };

	table_text__list_rows(table, options, event, &listed.rows);

	struct error *err = hist->columns->levels ? print_hierarchy(&listed, &graph, options) :
						    print_flat(&listed, &graph, options->max_rows);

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
