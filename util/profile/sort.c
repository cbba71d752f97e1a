// SPDX-License-Identifier: GPL-2.0-or-later
#include "profile/sort.h"

#include "base/radix.h"

bool table__reaches(const struct table *table, const struct row *row, struct row_threshold least)
{
	return percent_of(row__period(row), table->totals.items[row->event].period) >=
		       least.percent &&
	       row->all_samples >= least.samples;
}

void table__list_rows(const struct table *table, u32 event, struct row_threshold least,
		      row_vec *rows)
{
	vec__for_each(row, &table->rows)
		if (row->event == event && table__reaches(table, row, least))
			vec__push(rows, row);
}

static int compare_cells(const void *left, const void *right, void *cells)
{
	return cells__compare(cells, ((const struct radix_item *)left)->index,
			      ((const struct radix_item *)right)->index);
}

/* Cells sort by number first, which leaves only short runs for comparing text. */
static void sort_cells(const struct cells *cells, radix_item_vec *distinct)
{
	radix__sort(distinct);
	for (size_t first = 0, end; first < distinct->len; first = end) {
		for (end = first + 1;
		     end < distinct->len && distinct->items[end].key == distinct->items[first].key;)
			end++;
		if (end - first > 1)
			qsort_r(distinct->items + first, end - first, sizeof(struct radix_item),
				compare_cells, (void *)cells);
	}
}

/* Gives each row the rank of its cell among theirs. Returns how many bits those take. */
static int rank_cells(const struct table *table, const row_vec *rows, const struct column *column,
		      u32 *ranks)
{
	AUTO_FREE u32 *by_cell = xcalloc_table(intern__count(&table->cells.table), sizeof(u32));
	AUTO_VEC radix_item_vec distinct = {};

	vec__reserve(&distinct, rows->len);
	for (size_t i = 0; i < rows->len; i++) {
		u32 cell = ranks[i] = table__cell(table, rows->items[i], column);

		if (!by_cell[cell]++)
			vec__push(&distinct, { cells__get(&table->cells, cell)->number, cell });
	}
	sort_cells(&table->cells, &distinct);
	vec__for_each(cell, &distinct)
		by_cell[cell->index] = cell - distinct.items;
	for (size_t i = 0; i < rows->len; i++)
		ranks[i] = by_cell[ranks[i]];
	return distinct.len > 1 ? 64 - __builtin_clzll(distinct.len - 1) : 0;
}

/* The ranks of several columns share a key, and so one sort, for as long as they fit. */
struct sorting {
	radix_item_vec order;
	int key_bits;
};

static void sort_by_keys(struct sorting *sorting)
{
	if (sorting->key_bits)
		radix__sort(&sorting->order);
	sorting->key_bits = 0;
}

static void add_cell_keys(const struct table *table, const row_vec *rows,
			  const struct column *column, struct sorting *sorting)
{
	AUTO_FREE u32 *ranks = xreallocarray(NULL, rows->len, sizeof(*ranks));
	int bits = rank_cells(table, rows, column, ranks);

	if (!bits)
		return;
	if (sorting->key_bits + bits > 64)
		sort_by_keys(sorting);
	vec__for_each(item, &sorting->order)
		item->key = (sorting->key_bits ? item->key : 0) | (u64)ranks[item->index]
									  << sorting->key_bits;
	sorting->key_bits += bits;
}

static void sort_by_member(const row_vec *rows, u32 member, enum metric metric,
			   radix_item_vec *order)
{
	vec__for_each(item, order)
		item->key = ~rows->items[item->index][member].metrics[metric];
	radix__sort(order);
}

static void sort_by_metric(const struct table *table, const row_vec *rows, enum metric metric,
			   radix_item_vec *order)
{
	u32 members = table->groups.items[rows->items[0]->event].size;

	/* Of a caller and its callee with the same total, the caller goes first. */
	if (metric == METRIC_CHILDREN) {
		vec__for_each(item, order)
			item->key = rows->items[item->index]->max_depth ^
				    (table->callee_first ? 0 : UINT32_MAX);
		radix__sort(order);
	}
	for (u32 member = members; member--;)
		sort_by_member(rows, member, metric, order);
	if (table->sort_member && table->sort_member < members)
		sort_by_member(rows, table->sort_member, metric, order);
}

/* Each pass is stable, so the column that matters least goes first. */
void table__sort(const struct table *table, row_vec *rows)
{
	const struct columns *columns = table->hist->columns;
	AUTO_VEC row_vec unsorted = *rows;
	struct sorting sorting = {};

	vec__reserve(&sorting.order, unsorted.len);
	for (size_t i = 0; i < unsorted.len; i++)
		vec__push(&sorting.order, { .index = i });
	for (size_t i = columns->sort_order.len; i-- && unsorted.len;) {
		const struct column *column = &columns->all.items[columns->sort_order.items[i]];

		if (column->type->metric) {
			sort_by_keys(&sorting);
			sort_by_metric(table, &unsorted, column->type->metric, &sorting.order);
		} else {
			add_cell_keys(table, &unsorted, column, &sorting);
		}
	}
	sort_by_keys(&sorting);
	*rows = (row_vec){};
	vec__reserve(rows, unsorted.len);
	vec__for_each(item, &sorting.order)
		vec__push(rows, unsorted.items[item->index]);
	vec__free(&sorting.order);
}
