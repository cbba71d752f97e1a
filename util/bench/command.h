/* SPDX-License-Identifier: GPL-2.0-or-later */
/* What the subcommands of bench share: the options of all, a benchmark's title and runs, and "all".
 */
#pragma once

#include "bench/report.h"
#include "cli/command.h"

/* What holds for every benchmark. Each level of the command gets a copy from the one above. */
struct bench_common {
	enum bench_format format;
	u64 repeat; /* 0 for the benchmark's default */
	bool quick;
	bool is_one_of_all;
	/* For "all": the command above it, and what that can run. */
	const struct invocation *above;
	const struct syntax *syntax;
};

/* A benchmark's own options have the letters f and r. */
#define BENCH_OUTPUT_OPTIONS(common, format_letter, repeat_letter)                              \
	OPT_GROUP(OPT_ENUM(format_letter, "format", &(common)->format,                          \
			   VALUES("default", "simple", "json"), "how to print the results"),    \
		  OPT_CALLBACK(repeat_letter, "repeat", bench__parse_repeat, &(common)->repeat, \
			       "n", "run each benchmark n times, and show the mean"))

#define BENCH_RUNTIME_OPTION(runtime)                                       \
	OPT_CALLBACK('r', "runtime", bench__parse_runtime, runtime, "time", \
		     "how long to run: seconds, or a time such as 200ms")

/* One benchmark's command line. The members after the gap start zeroed. */
struct bench_request {
	const struct invocation *invocation;
	const struct option *options;

	struct bench_common common;
};

struct error *bench__parse_repeat(void *value, const char *text);
struct error *bench__parse_runtime(void *value, const char *text);
/* The default for a number of loops or a run time. */
u64 bench__length(const struct invocation *invocation, u64 full);
/* A number may be 0 only if that is its default. */
struct error *bench_request__parse(struct bench_request *request);
struct error *bench_request__print_title(const struct bench_request *request);
struct error *bench_request__print_runs(const struct bench_request *request,
					const struct benchmark *benchmark, void *bench);
struct error *bench_request__run(const struct bench_request *request,
				 const struct benchmark *benchmark, void *bench);
/* For a benchmark whose options need no further check. */
struct error *bench__parse_and_run(const struct invocation *invocation,
				   const struct option *options, const struct benchmark *benchmark,
				   void *bench);
/* It goes on after a benchmark that fails, but not after a signal or a closed output. */
struct error *bench__run_all(const struct invocation *invocation);
/* Without a name, it lists what there is. */
struct error *bench__dispatch(const struct invocation *invocation, const struct syntax *syntax,
			      struct bench_common *common);
struct error *bench__run_collection(const struct invocation *invocation,
				    const struct command *benchmarks);
