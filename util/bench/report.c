// SPDX-License-Identifier: GPL-2.0-or-later
#include "bench/report.h"

#include "output/stdout.h"

/* JSON is held back until it is complete, so that a failure leaves no half of an object. */
static struct error *flush_text(struct bench_report *report)
{
	if (report->format == BENCH_FORMAT_DEFAULT)
		TRY(buf__flush(&report->text));
	if (report->format == BENCH_FORMAT_SIMPLE)
		TRY(buf__flush(&report->simple));
	report->text.len = report->simple.len = 0;
	return NULL;
}

void bench_report__begin(struct bench_report *report, const char *name)
{
	report->json = (struct json){ .out = &report->json_text };
	report->figures = (struct stats){};
	report->fewest_reached = UINT64_MAX;
	json__begin_object(&report->json, NULL);
	json__string(&report->json, "benchmark", name);
}

static struct bench_figure add_run(struct bench_report *report, const struct benchmark *benchmark,
				   const void *bench, const struct bench_result *result)
{
	if (report->figures.count && !benchmark->print_mean)
		buf__putc(&report->text, '\n');
	json__begin_object(&report->json, NULL);

	struct bench_figure figure = benchmark->print_run(report, bench, result);

	json__seconds(&report->json, "seconds", result->elapsed);
	json__double(&report->json, "value", figure.value, 6);
	json__end_object(&report->json);
	buf__printf(&report->simple, "%.*f\n", figure.decimals, figure.value);
	stats__add(&report->figures, figure.value);
	report->fewest_reached = min(report->fewest_reached, result->count);
	return figure;
}

static void add_mean(struct bench_report *report, const struct benchmark *benchmark,
		     const void *bench, struct bench_figure last)
{
	const struct stats *figures = &report->figures;

	if (benchmark->print_mean)
		benchmark->print_mean(report, bench);
	else if (figures->count > 1)
		buf__printf(&report->text, "\n# Mean of %" PRIu64 " runs: %.*f %s (+- %.2f%%)\n",
			    figures->count, last.decimals, figures->mean, last.unit,
			    stats__std_error_percent(figures));
	json__string(&report->json, "unit", last.unit);
	json__double(&report->json, "mean", figures->mean, 6);
	json__double(&report->json, "std_error", stats__std_error(figures), 6);
}

struct error *bench_report__run(struct bench_report *report, const struct benchmark *benchmark,
				void *bench)
{
	struct bench_figure figure = {};
	int signal = 0;

	if (benchmark->print_heading)
		benchmark->print_heading(report, bench);
	json__begin_array(&report->json, "runs");
	while (report->figures.count < report->runs && !signal) {
		struct bench_result result = {};
		struct error *err = flush_text(report) ?: benchmark->run(bench, &result);

		if (!err)
			figure = add_run(report, benchmark, bench, &result);
		signal = result.signal;
		vec__free(&result.threads);
		TRY(err);
	}
	json__end_array(&report->json);
	add_mean(report, benchmark, bench, figure);
	if (benchmark->print_footer)
		benchmark->print_footer(report, bench);
	json__end_object(&report->json);
	TRY(report->format == BENCH_FORMAT_JSON ? buf__flush(&report->json_text) : NULL);
	TRY(flush_text(report));
	return signal ? error__exit(128 + signal) : NULL;
}

void bench_report__free(struct bench_report *report)
{
	buf__free(&report->text);
	buf__free(&report->simple);
	buf__free(&report->json_text);
}
