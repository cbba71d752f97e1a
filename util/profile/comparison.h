/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * The rows of one event in two recordings, matched by what they show. It starts zeroed, borrows the
 * tables, and owns its pairs.
 */
#pragma once

#include "profile/pairing.h"
#include "profile/table.h"

struct comparison_options {
	enum {
		COMPUTE_DELTA_ABS,
		COMPUTE_DELTA,
		COMPUTE_RATIO,
		COMPUTE_WEIGHTED
	} compute;
	s64 weights[SIDE_COUNT];
	const char *separator; /* between columns, which are then not padded; or NULL */
	bool by_baseline, baseline_only, periods, marks_noise, quiet;
};

struct pair {
	const char *cells; /* the text of each key column, with its terminator */
	struct weight weights[SIDE_COUNT];
	double delta; /* in percent of the total */
	double value; /* what was asked for; NAN if there is none */
	bool delta_is_noise, value_is_noise;
};

struct comparison {
	const struct table *tables[SIDE_COUNT];
	u32 events[SIDE_COUNT];
	VEC(struct pair) pairs;
	struct intern_table keys;
};

#define AUTO_COMPARISON GUARD(comparison__free)

/* Parses -c. It has the form of an option's callback. */
struct error *comparison__parse(void *options, const char *text);
/* Makes and sorts the pairs, once ->tables and ->events are set. */
void comparison__make(struct comparison *comparison, const struct comparison_options *options);
void comparison__free(struct comparison *comparison);

static inline struct weight comparison__total(const struct comparison *comparison, enum side side)
{
	return comparison->tables[side]->totals.items[comparison->events[side]];
}
