/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * The rows of a report, as a view of counts: the buckets whose key columns look the same share a
 * row. It starts zeroed except for its first group of members, borrows the counts, and owns the
 * rest.
 */
#pragma once

#include "profile/event-groups.h"
#include "profile/hist.h"

struct row {
	u32 event;
	u32 location; /* one of those that it stands for */
	/*
	 * Interned tuples of cells: those of the sample keys (comm, pid, cpu...), and those of the
	 * location keys (dso, symbol, srcline...). Together they identify the row.
	 */
	u32 sample_tuple, location_tuple;
	u32 max_depth;
	u32 all_samples; /* with those of its callees; for top, where they are few */
	u64 metrics[METRIC_COUNT];
	u32 graph; /* its number in a call tree, or 0 */
};

/* What a row must have to be shown, with its callees if they are counted. */
struct row_threshold {
	double percent;
	u64 samples;
};

typedef VEC(struct row *) row_vec;

/* The row that a location last counted in, which saves most look-ups. */
struct recent_row {
	u32 sample_tuple, number;
};

/* Leads from a bucket and a location to their row. */
struct row_index {
	VEC(const struct column *) location_keys;
	struct intern_table sample_tuples;
	u32_vec location_cells; /* the location tuples, one after the other */
	u32 location_tuple_count;
	struct intern_table shared_tuples; /* those that several locations may have */
	u32_vec tuple_of_shared;
	u32_vec sample_tuple_of;		/* by bucket */
	u32_vec location_tuple_of, function_of; /* by location, plus one */
	struct hashmap tuples_by_symbol; /* if no key tells apart the addresses of one function */
	/* By dso: whether another that has locations has its short name. */
	VEC(bool) has_duplicate_name;
	u32_vec first_rows;		    /* by location tuple, plus one */
	struct hashmap other_rows;	    /* by both tuples, plus one */
	VEC(struct recent_row) recent_rows; /* by location */
	u32_vec scratch;
	bool by_line;
};

struct table {
	const struct hist *hist;
	group_position_vec groups; /* by event */
	bool callee_first;	   /* the order of call graphs */
	u64 sort_member;	   /* the event of each group that its rows are sorted by first */
	bool relative;		   /* totals leave out what the filter hid */

	const struct counts *counts;
	VEC(struct row) rows;
	weight_vec totals; /* by event */
	struct cells cells;
	struct hashmap total_cells; /* by a row and a column that has ->of_total, plus one */
	struct row_index index;
};

/* Makes the rows, anew if there are some. The counts have the histogram's keys, and are flushed. */
void table__build(struct table *table, const struct counts *counts);
void table__free(struct table *table);

static inline struct session *table__session(const struct table *table)
{
	return table->hist->session;
}

/* If a bucket passed the filter only because of a caller, its other locations get no row. */
static inline bool table__has_row(const struct table *table, u32 location)
{
	struct session *session = table__session(table);

	return !table->hist->children || !session->filter.has_location_filter ||
	       filter__match_location(&session->filter, &session->locations, location) ==
		       FILTER_SHOWN;
}

void table__look_up_row(struct table *table, u32 event, u32 sample_tuple, u32 location);

/* The row that a location counts in. The pointer holds until another row is made. */
static inline struct row *table__row(struct table *table, u32 event, u32 sample_tuple, u32 location)
{
	const struct recent_row *recent = &table->index.recent_rows.items[location];

	if (unlikely(recent->sample_tuple != sample_tuple || !recent->number))
		table__look_up_row(table, event, sample_tuple, location);
	return &table->rows.items[recent->number - 1 + table->groups.items[event].member];
}

u32 table__find_row(const struct table *table, u32 sample_tuple, u32 location);

/* The same for a location that has counted in it. Several threads may call this at once. */
static inline const struct row *table__known_row(const struct table *table, u32 event,
						 u32 sample_tuple, u32 location)
{
	struct recent_row recent = table->index.recent_rows.items[location];

	if (unlikely(recent.sample_tuple != sample_tuple))
		recent.number = table__find_row(table, sample_tuple, location);
	return &table->rows.items[recent.number - 1 + table->groups.items[event].member];
}

/* What the group that @event leads holds; nothing if it leads none. */
struct weight table__group_total(const struct table *table, u32 event);

static inline const u32 *table__location_cells(const struct table *table, const struct row *row)
{
	const struct row_index *index = &table->index;

	return index->location_keys.len ? index->location_cells.items +
						  row->location_tuple * index->location_keys.len :
					  NULL;
}

u32 table__cell(const struct table *table, const struct row *row, const struct column *column);

static inline const char *table__text(const struct table *table, const struct row *row,
				      const struct column *column)
{
	return cells__get(&table->cells, table__cell(table, row, column))->text;
}

u32 table__look_up_function(struct table *table, u32 location);

/* The cell of cells__function(), for a location on a stack. */
static inline u32 table__function(struct table *table, u32 location)
{
	u32 number = table->index.function_of.items[location];

	return number ? number - 1 : table__look_up_function(table, location);
}

/* The weight that a row's share and call graph are measured by. */
static inline u64 row__period(const struct row *row)
{
	return row->metrics[METRIC_CHILDREN];
}
