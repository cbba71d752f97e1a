/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * A comparison has the rows of two sides, each of one or more runs, matched by what they show.
 * There is one of the baseline with each later side.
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
		COMPUTE_WEIGHTED,
		COMPUTE_CYCLES
	} compute;
	s64 weights[SIDE_COUNT];
	const char *separator; /* between columns, which are then not padded; or NULL */
	u64 order;	       /* the side to sort by: 0 for the baseline, else by its change */
	bool baseline_only, periods, formulas, histograms, marks_noise, names_sides, quiet;
	bool merges_nameless; /* code without symbols is one row for each binary, even of one build
			       */
};

/* See blocks.h. */
struct block_pair {
	const char *range; /* as "[START -> END]" */
	u64 start, end;	   /* offsets in the function */
	size_t row_size;   /* how much of its pair's cells is the function's row */
	struct block_cycles sides[SIDE_COUNT];
};

struct pair {
	const char *cells; /* the text of each key column, with its terminator */
	size_t cells_size;
	struct weight weights[SIDE_COUNT]; /* the sums of all runs */
	struct weight *by_run;		   /* those of the old side, and then of the new */
	/* The change of its share, and that of its cost in a run; in percent of the old total. */
	double share_change, cost_change;
	struct change share, cost;
	double value; /* what -c asks for; NAN if there is none */
	bool value_is_noise;
	struct block_pair *block; /* if it stands for one block of a function; else NULL */
};

typedef VEC(const struct pair *) pair_vec;

struct event_comparison {
	const struct event *event; /* of the old side */
	struct weight totals[SIDE_COUNT];
	VEC(struct pair) pairs, blocks;
	struct pair all; /* their sum, which has no cells */
	struct intern_table keys, block_keys;

	/* See gate.h. */
	bool has_failed;
	pair_vec causes;
};

struct comparison {
	diff_run_vec runs[SIDE_COUNT]; /* these and the binaries are borrowed */
	const struct binary_pairs *binaries;
	VEC(struct event_comparison) events;
	const char *undecided; /* why the runs are no evidence for the gate, or NULL */
	struct arena arena;
};

struct diff_side {
	const char *name; /* for messages; borrowed */
	diff_run_vec runs;
};

/* It starts zeroed but for ->sides, of which the first is the baseline, and owns all of it. */
struct comparisons {
	VEC(struct diff_side) sides;

	struct binary_pairs binaries;
	VEC(struct comparison) all;
};

#define AUTO_COMPARISONS GUARD(comparisons__free)

#define comparison__for_each_run(run, comparison)        \
	for (int side_ = 0; side_ < SIDE_COUNT; side_++) \
		vec__for_each(run, &(comparison)->runs[side_])

/* Parses -c. It has the form of an option's callback. */
struct error *comparison__parse(void *options, const char *text);
/* Makes and sorts the pairs. */
struct error *comparisons__make(struct comparisons *comparisons,
				const struct comparison_options *options);
void comparisons__free(struct comparisons *comparisons);
/* For qsort_r(), with the options: the order of the rows. */
int pair__compare(const void *left, const void *right, void *options);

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
