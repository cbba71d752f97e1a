// SPDX-License-Identifier: GPL-2.0-or-later
#include "print/block-table.h"

#include "output/stdout.h"
#include "profile/blocks.h"
#include "resolve/source.h"

enum {
	COLUMN_COUNT = 6
};

static const struct {
	const char *title;
	int width;
} columns[COLUMN_COUNT] = {
	{ "Sampled Cycles%", 15 }, { "Sampled Cycles", 14 },	    { "Avg Cycles%", 11 },
	{ "Avg Cycles", 10 },	   { "[Program Block Range]", 70 }, { "Shared Object", 20 },
};

struct block_table {
	struct session *session;
	const struct table_text_options *options;
	struct buf cells[COLUMN_COUNT];
	struct buf out;
};

static void finish_line(struct block_table *table, const char *lead)
{
	const char *separator = table->options->separator;

	for (int i = 0; i < COLUMN_COUNT; i++, lead = separator ?: "  ") {
		if (separator)
			buf__field(&table->out, lead, buf__string(&table->cells[i]), separator);
		else
			buf__printf(&table->out, "%s%*s", lead, columns[i].width,
				    buf__string(&table->cells[i]));
		table->cells[i].len = 0;
	}
	buf__putc(&table->out, '\n');
}

static void print_heading(struct block_table *table, const struct event *event, u64 total)
{
	buf__printf(&table->out, "# Cycles: %" PRIu64 " in the branches of event '", total);
	buf__text(&table->out, event->name);
	buf__puts(&table->out, "'\n#\n");
	for (int i = 0; i < COLUMN_COUNT; i++)
		buf__puts(&table->cells[i], columns[i].title);
	finish_line(table, "# ");
	if (table->options->separator)
		return;
	for (int i = 0; i < COLUMN_COUNT; i++)
		buf__fill(&table->cells[i], '.', columns[i].width);
	finish_line(table, "# ");
	buf__puts(&table->out, "#\n");
}

static void print_block(struct block_table *table, const struct block *block, u64 total, u64 means)
{
	struct locations *locations = &table->session->locations;
	s64 mean = block_cycles__mean(&block->cycles);
	struct buf *cell = table->cells;

	buf__percent(cell++, percent_of(block->cycles.sum, total), 0);
	buf__printf(cell++, "%" PRIu64, block->cycles.sum);
	buf__percent(cell++, percent_of(mean, means), 0);
	buf__printf(cell++, "%" PRId64, mean);
	buf__putc(cell, '[');
	locations__describe_source(locations, block->start, cell);
	buf__puts(cell, " -> ");
	locations__describe_source(locations, block->end, cell);
	buf__putc(cell++, ']');
	buf__text(cell, locations__dso(locations, block->start)->short_name);
	finish_line(table, table->options->separator ? "" : "  ");
}

static int compare_blocks(const void *left, const void *right)
{
	const struct block *a = left, *b = right;

	return compare(b->cycles.sum, a->cycles.sum) ?:
		       compare(a->start, b->start)   ?:
						       compare(a->end, b->end);
}

static struct error *print_event(struct block_table *table, const block_vec *blocks,
				 const struct event *event, u64 total)
{
	u64 means = 0;

	vec__for_each(block, blocks)
		means += block->event == event->index ? block_cycles__mean(&block->cycles) : 0;
	if (means && !table->options->quiet)
		print_heading(table, event, total);
	vec__for_each(block, blocks) {
		if (block->event == event->index &&
		    percent_of(block->cycles.sum, total) >= table->options->percent_limit)
			print_block(table, block, total, means);
		TRY(buf__flush_if_full(&table->out));
	}
	return buf__flush(&table->out);
}

static void block_table__free(struct block_table *table)
{
	for (int i = 0; i < COLUMN_COUNT; i++)
		buf__free(&table->cells[i]);
	buf__free(&table->out);
}

struct error *block_table__print(struct session *session, const struct table_text_options *options)
{
	GUARD(block_table__free) struct block_table table = { session, .options = options };
	AUTO_FREE u64 *totals = xcalloc(session->recording.events.all.len + 1, sizeof(*totals));
	AUTO_VEC block_vec blocks = {};

	TRY(blocks__read(&blocks, session, totals));
	vec__sort(&blocks, compare_blocks);
	vec__for_each(event, &session->recording.events.all)
		TRY(print_event(&table, &blocks, *event, totals[(*event)->index]));
	return NULL;
}
