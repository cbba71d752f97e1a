/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * Repeats a benchmark, and prints its runs in one of three formats. A benchmark describes each run
 * as text, as JSON and as one figure; the report keeps whichever was asked for.
 */
#pragma once

#include "base/error.h"
#include "bench/result.h"
#include "output/json.h"

enum bench_format {
	BENCH_FORMAT_DEFAULT,
	BENCH_FORMAT_SIMPLE,
	BENCH_FORMAT_JSON
};

/* It starts zeroed but for its first group of members, and owns the rest. */
struct bench_report {
	enum bench_format format;
	u64 runs;

	struct buf text, simple, json_text;
	struct json json;     /* writes into ->json_text */
	struct stats figures; /* of the runs so far */
	u64 fewest_reached;   /* the least ->count of their results */
};

#define AUTO_BENCH_REPORT GUARD(bench_report__free)

/* The main result of a run, which is all that the simple format has. */
struct bench_figure {
	double value;
	const char *unit;
	int decimals;
};

/* Each function gets the benchmark's options as @bench. */
struct benchmark {
	struct error *(*run)(void *bench, struct bench_result *result);
	/* Adds to ->text, and to the run's JSON object. */
	struct bench_figure (*print_run)(struct bench_report *report, const void *bench,
					 const struct bench_result *result);
	/* These may be NULL. The last takes the place of the usual line with the mean. */
	void (*print_heading)(struct bench_report *report, const void *bench);
	void (*print_mean)(struct bench_report *report, const void *bench);
	u64 default_runs; /* 0 for one */
	/* Adds to ->text and to the outer JSON object, after the runs. It may be NULL. */
	void (*print_footer)(struct bench_report *report, const void *bench);
};

/* Opens the JSON object, to which the caller may add members. */
void bench_report__begin(struct bench_report *report, const char *name);
/* Does the runs, prints each as it ends, and closes that object. */
struct error *bench_report__run(struct bench_report *report, const struct benchmark *benchmark,
				void *bench);
void bench_report__free(struct bench_report *report);
