// SPDX-License-Identifier: GPL-2.0-or-later
#include "diff/table.h"

#include <math.h>

static void add_rows(struct diff_table *table, struct intern_table *keys, size_t column,
		     size_t columns, const struct comparison_options *options)
{
	const struct event_comparison *event = table->events[column];
	u32 id;

	vec__for_each(pair, options->compute == COMPUTE_CYCLES ? &event->blocks : &event->pairs) {
		if (intern__insert(keys, pair->cells, pair->cells_size, &id))
			vec__push(&table->rows,
				  { pair,
				    arena__alloc(&table->arena,
						 columns * sizeof(const struct pair *)),
				    id });
		table->rows.items[id].pairs[column] = pair;
	}
}

static bool is_in_both(const struct pair *pair)
{
	if (pair->block)
		return !isnan(pair->value);
	return pair->weights[SIDE_OLD].samples && pair->weights[SIDE_NEW].samples;
}

static void keep_matched(struct diff_table *table, size_t columns)
{
	size_t kept = 0;

	vec__for_each(row, &table->rows) {
		bool is_matched = false;

		for (size_t i = 0; i < columns; i++)
			is_matched |= row->pairs[i] && is_in_both(row->pairs[i]);
		if (is_matched)
			table->rows.items[kept++] = *row;
	}
	table->rows.len = kept;
}

/* The pair of the column that is sorted by, or one with no value. */
static struct pair sorted_pair(const struct diff_row *row, const struct comparison_options *options)
{
	const struct pair *pair = row->pairs[max(options->order, 1) - 1];

	return pair ? *pair :
		      (struct pair){ .weights[SIDE_OLD] = row->any->weights[SIDE_OLD],
				     .value = NAN };
}

static int compare_rows(const void *left, const void *right, void *options)
{
	struct pair a = sorted_pair(left, options), b = sorted_pair(right, options);
	const struct diff_row *first = left, *second = right;

	return pair__compare(&a, &b, options) ?: compare(first->index, second->index);
}

/* The blocks of a function stay together, in the order of the baseline. */
static int compare_blocks(const void *left, const void *right, void *options)
{
	const struct pair *a = ((const struct diff_row *)left)->any,
			  *b = ((const struct diff_row *)right)->any;
	double first = fabs(sorted_pair(left, options).value),
	       second = fabs(sorted_pair(right, options).value);

	return compare(b->weights[SIDE_OLD].period, a->weights[SIDE_OLD].period)	       ?:
		       memcmp(a->cells, b->cells, min(a->block->row_size, b->block->row_size)) ?:
		       compare(isnan(second) ? -1 : second, isnan(first) ? -1 : first) ?:
		       compare(a->block->start, b->block->start) ?:
		       compare(a->block->end, b->block->end);
}

void diff_table__make(struct diff_table *table, const struct comparisons *comparisons,
		      const struct event *event, const struct comparison_options *options)
{
	size_t columns = comparisons->all.len;
	AUTO_INTERN struct intern_table keys = {};

	table->events =
		arena__alloc(&table->arena, columns * sizeof(const struct event_comparison *));
	for (size_t i = 0; i < columns; i++) {
		vec__for_each(each, &comparisons->all.items[i].events)
			if (each->event == event)
				table->any = table->events[i] = each;
		if (table->events[i])
			add_rows(table, &keys, i, columns, options);
	}
	if (options->baseline_only)
		keep_matched(table, columns);
	if (table->rows.len)
		qsort_r(table->rows.items, table->rows.len, sizeof(struct diff_row),
			options->compute == COMPUTE_CYCLES ? compare_blocks : compare_rows,
			(void *)options);
}

void diff_table__free(struct diff_table *table)
{
	vec__free(&table->rows);
	arena__free(&table->arena);
}
