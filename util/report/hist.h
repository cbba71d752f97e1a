/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * The histogram of a report. Samples are first counted in buckets, one for each distinct
 * combination of raw keys and stack, with no symbol looked up. Rows are then made once for each
 * bucket. It starts zeroed but for the members above the gap, and owns the rest.
 */
#pragma once

#include "report/columns.h"

struct weight {
	u64 period, samples;
};

/* Part of a bucket's stack, in the order in which a call graph lists it. */
struct path {
	const u32 *first; /* locations */
	u32 length;
	s32 step;
	struct weight weight;
};

typedef VEC(struct path) path_vec;

struct row {
	u32 event;
	u32 context,
		place; /* interned lists of the cells of its sample keys and its location keys */
	u32 max_depth;
	u32 last_bucket; /* plus one; so that a recursive function is counted once for each stack */
	u64 metrics[METRIC_COUNT];
	bool wants_paths;
	path_vec paths;
};

struct hist {
	const struct columns *columns;
	struct cells cells; /* of which only ->session is set */
	bool stacks, children, callee_first;
	size_t max_stack;

	struct intern_table buckets;
	VEC(struct weight) weights; /* by bucket */
	u32_vec key;
	VEC(const struct column *) sample_keys, location_keys;
	struct intern_table contexts, places;
	u32_vec context_of, place_of, function_of; /* by bucket, by location, by location */
	struct hashmap row_numbers;
	VEC(struct row) rows;
	VEC(struct weight) totals; /* by event */
};

#define AUTO_HIST GUARD(hist__free)

void hist__init(struct hist *hist);
void hist__add(struct hist *hist, const struct hit *hit);
/* Makes the rows. */
void hist__collapse(struct hist *hist);
/* Gives their stacks to the rows that have ->wants_paths. */
void hist__collect_paths(struct hist *hist);
void hist__free(struct hist *hist);

typedef VEC(struct row *) row_vec;

/* Appends an event's rows in the order of the columns. */
void hist__sorted_rows(const struct hist *hist, u32 event, row_vec *rows);
u32 hist__cell(const struct hist *hist, const struct row *row, const struct column *column);
/* The cell of cells__function(), for a location on a path. */
u32 hist__look_up_function(struct hist *hist, u32 location);

static inline u32 hist__function(struct hist *hist, u32 location)
{
	u32 number = hist->function_of.items[location];

	return number ? number - 1 : hist__look_up_function(hist, location);
}

/* The weight that a row's share and call graph are measured by. */
static inline u64 row__period(const struct row *row)
{
	return row->metrics[METRIC_CHILDREN];
}
