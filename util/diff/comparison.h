/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * The rows of two sides, each of one or more runs, matched by what they show. It starts zeroed but
 * for ->runs, and owns all of it.
 */
#pragma once

#include "diff/binaries.h"
#include "diff/noise.h"

extern const char *const side_names[SIDE_COUNT];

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
	bool merges_nameless; /* code without symbols is one row for each binary, even of one build
			       */
};

struct pair {
	const char *cells;		   /* the text of each key column, with its terminator */
	struct weight weights[SIDE_COUNT]; /* the sums of all runs */
	struct weight *by_run;		   /* those of the old side, and then of the new */
	/* The change of its share, and that of its cost in a run; in percent of the old total. */
	double share_change, cost_change;
	struct change share, cost;
	double value; /* what -c asks for; NAN if there is none */
	bool value_is_noise;
};

typedef VEC(const struct pair *) pair_vec;

struct event_comparison {
	const struct event *event; /* of the old side */
	struct weight totals[SIDE_COUNT];
	VEC(struct pair) pairs;
	struct pair all; /* their sum, which has no cells */
	struct intern_table keys;

	/* See gate.h. */
	bool has_failed;
	pair_vec causes;
};

struct comparison {
	diff_run_vec runs[SIDE_COUNT];

	struct binary_pairs binaries;
	VEC(struct event_comparison) events;
	const char *undecided; /* why the runs are no evidence for the gate, or NULL */
	struct arena arena;
};

#define AUTO_COMPARISON GUARD(comparison__free)

#define comparison__for_each_run(run, comparison)        \
	for (int side_ = 0; side_ < SIDE_COUNT; side_++) \
		vec__for_each(run, &(comparison)->runs[side_])

/* Parses -c. It has the form of an option's callback. */
struct error *comparison__parse(void *options, const char *text);
/* Makes and sorts the pairs. @names are those of the sides, for messages. */
struct error *comparison__make(struct comparison *comparison, const char *const *names,
			       const struct comparison_options *options);
void comparison__free(struct comparison *comparison);

/* Any run, for the keys that all have. */
static inline const struct diff_run *comparison__first_run(const struct comparison *comparison)
{
	return comparison->runs[SIDE_OLD].items;
}

/* The mean period of a run. */
static inline double comparison__cost(const struct comparison *comparison, const struct pair *pair,
				      enum side side)
{
	return (double)pair->weights[side].period / (double)comparison->runs[side].len;
}
