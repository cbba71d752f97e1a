// SPDX-License-Identifier: GPL-2.0-or-later
/* The benchmarks that time a fixed number of loops. */
#include "bench/layouts.h"

#include "bench/mem.h"
#include "bench/sched.h"
#include "bench/syscall.h"
#include "bench/uprobe.h"

static struct bench_figure print_total_time(struct bench_report *report, u64 elapsed)
{
	double seconds = (double)elapsed / 1e9;

	buf__printf(&report->text, "     Total time: %.3f [sec]\n", seconds);
	return (struct bench_figure){ seconds, "sec", 3 };
}

static struct bench_figure print_rate(struct bench_report *report, u64 loops, u64 elapsed)
{
	struct bench_figure total = print_total_time(report, elapsed);
	double each = (double)elapsed / 1e3 / (double)loops, rate = (double)loops / total.value;

	buf__printf(&report->text, "\n %14f usecs/op\n %14.0f ops/sec\n", each, rate);
	json__double(&report->json, "usecs_per_op", each, 6);
	json__double(&report->json, "ops_per_sec", rate, 0);
	return total;
}

static const char *task_kind(const struct sched_bench *bench)
{
	return bench->threads ? "threads" : "processes";
}

static struct bench_figure print_pipe(struct bench_report *report, const void *context,
				      const struct bench_result *result)
{
	const struct sched_bench *bench = context;

	buf__printf(&report->text, "# Executed %" PRIu64 " pipe operations between two %s\n\n",
		    bench->loops, task_kind(bench));
	return print_rate(report, bench->loops, result->elapsed);
}

static struct bench_figure print_messaging(struct bench_report *report, const void *context,
					   const struct bench_result *result)
{
	const struct sched_bench *bench = context;

	buf__printf(&report->text, "# %d sender and receiver %s per group\n", MESSAGING_GROUP_SIZE,
		    task_kind(bench));
	buf__printf(&report->text, "# %" PRIu64 " groups == %" PRIu64 " %s run\n\n", bench->groups,
		    bench->groups * 2 * MESSAGING_GROUP_SIZE, task_kind(bench));
	return print_total_time(report, result->elapsed);
}

static struct bench_figure print_syscall(struct bench_report *report, const void *context,
					 const struct bench_result *result)
{
	static const char *const names[] = { [BENCH_GETPPID] = "getppid",
					     [BENCH_GETPGID] = "getpgid",
					     [BENCH_FORK] = "fork",
					     [BENCH_EXECVE] = "execve" };
	const struct syscall_bench *bench = context;

	buf__printf(&report->text, "# Executed %" PRIu64 " %s() calls\n", bench->loops,
		    names[bench->call]);
	return print_rate(report, bench->loops, result->elapsed);
}

static void print_mem_heading(struct bench_report *report, const void *context)
{
	const struct mem_bench *bench = context;
	AUTO_FREE char *line = xasprintf("# function '%s' (%s)\n", bench->function->name,
					 bench->function->description);

	buf__puts(&report->simple, line);
	buf__printf(&report->text, "%s# Copying %s bytes ...\n\n", line, bench->size_text);
}

static void print_bandwidth(struct buf *text, double rate)
{
	static const char *const units[] = { "bytes", "KB", "MB", "GB" };
	size_t unit = 0;

	for (; rate >= 1024 && unit + 1 < ARRAY_SIZE(units); unit++)
		rate /= 1024;
	buf__printf(text, " %14f %s/sec\n", rate, units[unit]);
}

static struct bench_figure print_mem(struct bench_report *report, const void *context,
				     const struct bench_result *result)
{
	const struct mem_bench *bench = context;
	double bytes = (double)bench->size * (double)bench->loops;
	double rate = bytes * 1e9 / (double)result->elapsed, cost = (double)result->count / bytes;

	json__double(&report->json, "bytes", bytes, 0);
	if (bench->cycles) {
		buf__printf(&report->text, " %14f cycles/byte\n", cost);
		return (struct bench_figure){ cost, "cycles/byte", 6 };
	}
	print_bandwidth(&report->text, rate);
	return (struct bench_figure){ rate, "bytes/sec", 6 };
}

static struct bench_figure print_uprobe(struct bench_report *report, const void *context,
					const struct bench_result *result)
{
	const struct uprobe_bench *bench = context;
	double total = (double)result->elapsed / 1e3, each = total / (double)bench->loops;

	buf__printf(&report->text, "# Executed %" PRIu64 " calls of an empty function\n",
		    bench->loops);
	buf__printf(&report->text, "     Total time: %.0f usecs\n\n %.3f usecs/op\n", total, each);
	json__u64(&report->json, "hits", result->count);
	json__double(&report->json, "usecs_per_op", each, 6);
	return (struct bench_figure){ total, "usecs", 0 };
}

const struct benchmark sched_pipe_benchmark = { sched_bench__pipe, .print_run = print_pipe };
const struct benchmark sched_messaging_benchmark = { sched_bench__messaging,
						     .print_run = print_messaging };
const struct benchmark syscall_benchmark = { syscall_bench__run, .print_run = print_syscall };
const struct benchmark mem_benchmark = { mem_bench__run, print_mem,
					 .print_heading = print_mem_heading };
const struct benchmark uprobe_benchmark = { uprobe_bench__run, .print_run = print_uprobe };
