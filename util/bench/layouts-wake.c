// SPDX-License-Identifier: GPL-2.0-or-later
/* The benchmarks that time the waking or requeueing of sleeping threads, with a line for a run. */
#include "bench/layouts.h"

#include "bench/futex.h"

#define DEFAULT_RUNS 10

/* @line has no line end. */
static struct bench_figure print_run(struct bench_report *report, const struct futex_bench *bench,
				     const struct bench_result *result, const char *line, double ms)
{
	if (!bench->is_silent)
		buf__printf(&report->text, "[Run %" PRIu64 "]: %s\n", report->figures.count + 1,
			    line);
	json__u64(&report->json, "threads_reached", result->count);
	return (struct bench_figure){ ms, "ms", 4 };
}

/* The caller frees it. */
static char *describe_reach(const struct futex_bench *bench, const char *verb, u64 count, double ms)
{
	return xasprintf("%s %" PRIu64 " of %" PRIu64 " threads in %.4f ms", verb, count,
			 bench->threads, ms);
}

static void print_mean_reach(struct bench_report *report, const struct futex_bench *bench,
			     const char *verb)
{
	AUTO_FREE char *line =
		describe_reach(bench, verb, report->fewest_reached, report->figures.mean);

	buf__printf(&report->text, "%s (+-%.2f%%)\n", line,
		    stats__std_error_percent(&report->figures));
}

static void print_wake_heading(struct bench_report *report, const void *context)
{
	const struct futex_bench *bench = context;

	buf__printf(&report->text,
		    "Run summary [PID %d]: blocking on %" PRIu64 " threads (at [%s] futex %p), ",
		    getpid(), bench->threads, futex_bench__scope(bench),
		    (const void *)&bench->word);
	if (bench->wakers)
		buf__printf(&report->text, "%" PRIu64 " threads ", bench->wakers);
	buf__printf(&report->text, "waking up %" PRIu64 " at a time.\n\n", bench->at_once);
}

static struct bench_figure print_wake(struct bench_report *report, const void *bench,
				      const struct bench_result *result)
{
	double ms = (double)result->elapsed / 1e6;
	AUTO_FREE char *line = describe_reach(bench, "Wokeup", result->count, ms);

	return print_run(report, bench, result, line, ms);
}

static void print_wake_mean(struct bench_report *report, const void *bench)
{
	print_mean_reach(report, bench, "Wokeup");
}

/* The caller frees it. */
static char *describe_latency(const struct futex_bench *bench, u64 woken, double ms, double spread)
{
	return xasprintf("Avg per-thread latency (waking %" PRIu64 "/%" PRIu64
			 " threads) in %.4f ms (+-%.2f%%)",
			 woken / bench->wakers, bench->threads, ms, spread);
}

static struct bench_figure print_parallel(struct bench_report *report, const void *bench,
					  const struct bench_result *result)
{
	double ms = result->latency.mean / 1e6;
	AUTO_FREE char *line = describe_latency(bench, result->count, ms,
						stats__std_error_percent(&result->latency));

	return print_run(report, bench, result, line, ms);
}

static void print_parallel_mean(struct bench_report *report, const void *bench)
{
	AUTO_FREE char *line = describe_latency(bench, report->fewest_reached, report->figures.mean,
						stats__std_error_percent(&report->figures));

	buf__printf(&report->text, "%s\n", line);
}

static void print_requeue_heading(struct bench_report *report, const void *context)
{
	const struct futex_bench *bench = context;

	buf__printf(&report->text,
		    "Run summary [PID %d]: Requeuing %" PRIu64
		    " threads (from [%s] %p to %s%p), %" PRIu64 " at a time.\n\n",
		    getpid(), bench->threads, futex_bench__scope(bench), (const void *)&bench->word,
		    bench->requeue_pi ? "PI " : "", (const void *)&bench->target, bench->at_once);
}

static struct bench_figure print_requeue(struct bench_report *report, const void *context,
					 const struct bench_result *result)
{
	const struct futex_bench *bench = context;
	double ms = (double)result->elapsed / 1e6;
	u64 woken = min(result->count, 1);
	AUTO_FREE char *line = bench->requeue_pi ?
				       xasprintf("Awoke and Requeued (%" PRIu64 "+%" PRIu64
						 ") of %" PRIu64 " threads in %.4f ms",
						 woken, result->count - woken, bench->threads, ms) :
				       describe_reach(bench, "Requeued", result->count, ms);

	return print_run(report, bench, result, line, ms);
}

static void print_requeue_mean(struct bench_report *report, const void *bench)
{
	print_mean_reach(report, bench, "Requeued");
}

const struct benchmark futex_wake_benchmark = { futex_bench__wake,  print_wake,
						print_wake_heading, print_wake_mean,
						DEFAULT_RUNS,	    layouts__print_buckets };
const struct benchmark futex_wake_parallel_benchmark = {
	futex_bench__wake_parallel, print_parallel, print_wake_heading,
	print_parallel_mean,	    DEFAULT_RUNS,   layouts__print_buckets
};
const struct benchmark futex_requeue_benchmark = { futex_bench__requeue,  print_requeue,
						   print_requeue_heading, print_requeue_mean,
						   DEFAULT_RUNS,	  layouts__print_buckets };
