// SPDX-License-Identifier: GPL-2.0-or-later
/* The benchmarks that count what each thread gets done in a fixed time. */
#include "bench/layouts.h"

#include "bench/epoll.h"
#include "bench/futex.h"

static double rate_of(const struct thread_result *thread, const struct bench_result *result)
{
	return (double)thread->operations * 1e9 / (double)result->elapsed;
}

/* @label names the range of addresses that each has. It is NULL for a single futex. */
static void print_threads(struct bench_report *report, const struct bench_result *result,
			  const char *label)
{
	json__begin_array(&report->json, "threads");
	vec__for_each(thread, &result->threads) {
		size_t index = thread - result->threads.items;

		if (label)
			buf__printf(&report->text, "[thread %2zu] %s: %p ... %p", index, label,
				    thread->first, thread->last);
		else
			buf__printf(&report->text, "[thread %3zu] futex: %p", index, thread->first);
		buf__printf(&report->text, " [ %.0f ops/sec ]\n", rate_of(thread, result));
		json__begin_object(&report->json, NULL);
		json__u64(&report->json, "operations", thread->operations);
		json__double(&report->json, "ops_per_sec", rate_of(thread, result), 0);
		json__end_object(&report->json);
	}
	json__end_array(&report->json);
	buf__putc(&report->text, '\n');
}

static struct stats rates_of(const struct bench_result *result)
{
	struct stats rates = {};

	vec__for_each(thread, &result->threads)
		stats__add(&rates, rate_of(thread, result));
	return rates;
}

static struct bench_figure print_average(struct bench_report *report,
					 const struct bench_result *result)
{
	struct stats rates = rates_of(result);

	buf__printf(&report->text,
		    "Averaged %.0f operations/sec (+- %.2f%%), total secs = %" PRIu64 "\n",
		    rates.mean, stats__std_error_percent(&rates), result->elapsed / 1000000000);
	return (struct bench_figure){ rates.mean, "operations/sec", 0 };
}

static void print_heading(struct bench_report *report, u64 threads, const char *work, u64 runtime)
{
	buf__printf(&report->text,
		    "Run summary [PID %d]: %" PRIu64 " threads%s for %.10g secs.\n\n", getpid(),
		    threads, work, (double)runtime / 1e9);
}

void layouts__print_buckets(struct bench_report *report, const void *context)
{
	const struct futex_bench *bench = context;
	int buckets = futex_bench__count_buckets();

	if (buckets < 0)
		return;
	if (!buckets || bench->is_shared)
		buf__puts(&report->text, "Futex hashing: global hash\n");
	else if (bench->has_buckets)
		buf__printf(&report->text, "Futex hashing: %d hash buckets\n", buckets);
	else
		buf__printf(&report->text, "Futex hashing: auto resized to %d buckets\n", buckets);
	json__u64(&report->json, "private_buckets", bench->is_shared ? 0 : buckets);
}

static void print_hash_heading(struct bench_report *report, const void *context)
{
	const struct futex_bench *bench = context;
	AUTO_FREE char *work = xasprintf(", each operating on %" PRIu64 " [%s] futexes",
					 bench->futexes, futex_bench__scope(bench));

	print_heading(report, bench->threads, work, bench->runtime);
}

static struct bench_figure print_hash(struct bench_report *report, const void *context,
				      const struct bench_result *result)
{
	const struct futex_bench *bench = context;

	if (!bench->is_silent)
		print_threads(report, result, bench->futexes > 1 ? "futexes" : NULL);
	return print_average(report, result);
}

static void print_lock_pi_heading(struct bench_report *report, const void *context)
{
	const struct futex_bench *bench = context;

	print_heading(report, bench->threads, " doing pi lock/unlock pairing", bench->runtime);
}

static struct bench_figure print_lock_pi(struct bench_report *report, const void *context,
					 const struct bench_result *result)
{
	const struct futex_bench *bench = context;

	if (!bench->is_silent)
		print_threads(report, result, NULL);
	return print_average(report, result);
}

static void print_epoll_heading(struct bench_report *report, const struct epoll_bench *bench,
				const char *action)
{
	AUTO_FREE char *work =
		xasprintf(" %s %" PRIu64 " file-descriptors", action, bench->descriptors);

	print_heading(report, bench->threads, work, bench->runtime);
}

static void print_wait_heading(struct bench_report *report, const void *bench)
{
	print_epoll_heading(report, bench, "monitoring on");
}

static struct bench_figure print_wait(struct bench_report *report, const void *bench UNUSED,
				      const struct bench_result *result)
{
	print_threads(report, result, "fdmap");
	return print_average(report, result);
}

static void print_ctl_heading(struct bench_report *report, const void *bench)
{
	print_epoll_heading(report, bench, "doing epoll_ctl ops");
}

static void print_ctl_thread(struct bench_report *report, const struct thread_result *thread,
			     size_t index)
{
	buf__printf(&report->text,
		    "[thread %2zu] fdmap: %p ... %p [ add: %" PRIu64 " ops; mod: %" PRIu64
		    " ops; del: %" PRIu64 " ops ]\n",
		    index, thread->first, thread->last, thread->added, thread->modified,
		    thread->deleted);
	json__begin_object(&report->json, NULL);
	json__u64(&report->json, "add", thread->added);
	json__u64(&report->json, "mod", thread->modified);
	json__u64(&report->json, "del", thread->deleted);
	json__end_object(&report->json);
}

static void print_ctl_average(struct buf *text, const char *operation, const struct stats *counts)
{
	buf__printf(text, "Averaged %.0f %s operations (+- %.2f%%)\n", counts->mean, operation,
		    stats__std_error_percent(counts));
}

static struct bench_figure print_ctl(struct bench_report *report, const void *bench UNUSED,
				     const struct bench_result *result)
{
	struct stats added = {}, modified = {}, deleted = {};

	json__begin_array(&report->json, "threads");
	vec__for_each(thread, &result->threads) {
		print_ctl_thread(report, thread, added.count);
		stats__add(&added, (double)thread->added);
		stats__add(&modified, (double)thread->modified);
		stats__add(&deleted, (double)thread->deleted);
	}
	json__end_array(&report->json);
	buf__putc(&report->text, '\n');
	print_ctl_average(&report->text, "ADD", &added);
	print_ctl_average(&report->text, "MOD", &modified);
	print_ctl_average(&report->text, "DEL", &deleted);
	return (struct bench_figure){ rates_of(result).mean, "operations/sec", 0 };
}

const struct benchmark futex_hash_benchmark = { futex_bench__hash, print_hash, print_hash_heading,
						.print_footer = layouts__print_buckets };
const struct benchmark futex_lock_pi_benchmark = { futex_bench__lock_pi, print_lock_pi,
						   print_lock_pi_heading,
						   .print_footer = layouts__print_buckets };
const struct benchmark epoll_wait_benchmark = { epoll_bench__wait, print_wait,
						.print_heading = print_wait_heading };
const struct benchmark epoll_ctl_benchmark = { epoll_bench__ctl, print_ctl,
					       .print_heading = print_ctl_heading };
