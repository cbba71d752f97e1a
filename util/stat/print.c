// SPDX-License-Identifier: GPL-2.0-or-later
#include "stat/print.h"

#include <locale.h>
#include <math.h>

#include "base/utf8.h"
#include "stat/formulas.h"
#include "stat/metric-lines.h"

#define NAME_WIDTH 32
#define NAME_WIDTH_BEFORE_CGROUP 25
#define METRIC_WIDTH 35
#define INTERVALS_PER_HEADING 25
#define PERCENT_PER_BAR_MARK 5
#define LONGEST_BAR 200

/* Of the table's columns. That of cgroups is 0 if no event has one. */
struct widths {
	size_t name, unit, cgroup;
};

/* Only the table follows the user's LC_NUMERIC. Returns the locale to restore, or NULL. */
static locale_t enter_locale(const struct count_layout *layout)
{
	locale_t users =
		count_layout__is_table(layout) ? newlocale(LC_NUMERIC_MASK, "", NULL) : NULL;

	return users ? uselocale(users) : NULL;
}

static void leave_locale(const locale_t *previous)
{
	if (*previous)
		freelocale(uselocale(*previous));
}

static const char *unit_of(const struct count *count)
{
	return count->options->unit ?: "";
}

static double percent_running(const struct count *count)
{
	return count->running.mean < count->enabled.mean ?
		       100 * count->running.mean / count->enabled.mean :
		       100;
}

/* The caller frees it. */
static char *format_value(const struct count_layout *layout, const struct count *count)
{
	double scale = count->options->scale ?: 1, value = count->value.mean * scale;
	int decimals = layout->json ? 6 : floor(scale) == scale ? 0 : 2;

	if (!count__is_known(count))
		return xstrdup(count->options->unsupported ? "<not supported>" : "<not counted>");
	return xasprintf(count_layout__is_table(layout) && layout->group_digits ? "%'.*f" : "%.*f",
			 decimals, value);
}

/* Pads the text after offset @start with spaces to @width characters. */
static void pad(struct buf *out, size_t start, size_t width)
{
	buf__fill(out, ' ', width - min(width, utf8__count(buf__string(out) + start)));
}

static void add_padded(struct buf *out, const char *text, size_t width)
{
	size_t start = out->len;

	buf__text(out, text);
	pad(out, start, width);
}

static void table_metric(struct buf *out, const struct count_metric *metric)
{
	if (!metric->is_named) {
		buf__printf(out, " # %*.*f%s %s", 5 + metric->decimals, metric->decimals,
			    metric->value,
			    metric->is_percentage ? "%" :
			    metric->decimals == 2 ? " " :
						    "",
			    metric->unit);
		return;
	}
	if (isnan(metric->value))
		buf__printf(out, " # %8s ", NO_VALUE);
	else
		buf__printf(out, " # %8.*f ", metric->decimals, metric->value);
	buf__text(out, metric->unit);
	buf__puts(out, metric->threshold == THRESHOLD_BAD ? " (!)" : "");
}

/* Without @count, the line has one more metric of the count above it. */
static void table_row(const struct count_printer *printer, const struct widths *widths,
		      const struct count *count, const char *value,
		      const struct count_metric *metric)
{
	struct buf *out = printer->out;

	buf__fill(out, ' ', 18 - min(18, utf8__count(value)));
	buf__printf(out, "%s ", value);
	add_padded(out, count ? unit_of(count) : "", widths->unit);
	buf__putc(out, ' ');
	add_padded(out, count ? count__name(count) : "", widths->name);
	if (widths->cgroup) {
		buf__putc(out, ' ');
		add_padded(out, count ? count->options->cgroup_name ?: "" : "", widths->cgroup);
	}

	size_t start = out->len;

	if (metric->unit)
		table_metric(out, metric);
	pad(out, start, METRIC_WIDTH);
	if (count && stats__std_error_percent(&count->value) > 0)
		buf__printf(out, "  ( +-%6.2f%% )", stats__std_error_percent(&count->value));
	if (count && percent_running(count) < 100)
		buf__printf(out, "  (%.2f%%)", percent_running(count));
	while (out->data[out->len - 1] == ' ')
		out->len--;
	buf__putc(out, '\n');
}

static void separated_row(const struct count_printer *printer, const char *cgroup,
			  const struct count *count, const char *value,
			  const struct count_metric *metric)
{
	AUTO_ARENA struct arena arena = {};
	const char *fields[] = {
		value,
		count ? unit_of(count) : "",
		count ? count__name(count) : "",
		cgroup,
		!printer->layout->with_spread ? NULL :
		count ? arena__printf(&arena, "%.2f%%", stats__std_error_percent(&count->value)) :
			"",
		count ? arena__printf(&arena, "%.0f", count->running.mean) : "",
		count ? arena__printf(&arena, "%.2f", percent_running(count)) : "",
		metric->unit && !isnan(metric->value) ?
			arena__printf(&arena, "%.*f", metric->decimals, metric->value) :
			"",
	};

	for (size_t i = 0; i < ARRAY_SIZE(fields); i++) {
		if (!fields[i])
			continue;
		count_printer__field(printer, fields[i]);
		buf__puts(printer->out, printer->layout->separator);
	}
	count_printer__field(printer, metric->unit ?: "");
	buf__putc(printer->out, '\n');
}

static void json_count(const struct count_printer *printer, struct json *json, const char *cgroup,
		       const struct count *count, const char *value)
{
	json__string(json, "counter-value", value);
	json__string(json, "unit", unit_of(count));
	json__string(json, "event", count__name(count));
	if (cgroup)
		json__string(json, "cgroup", cgroup);
	if (printer->layout->with_spread)
		json__double(json, "variance", stats__std_error_percent(&count->value), 2);
	json__double(json, "event-runtime", count->running.mean, 0);
	json__double(json, "pcnt-running", percent_running(count), 2);
}

static void json_row(const struct count_printer *printer, struct json *json, const char *cgroup,
		     const struct count *count, const char *value,
		     const struct count_metric *metric)
{
	if (count)
		json_count(printer, json, cgroup, count, value);
	else if (cgroup)
		json__string(json, "cgroup", cgroup);
	json__double(json, "metric-value", metric->value, 6);
	json__string(json, "metric-unit", metric->unit ?: "");
	if (metric->threshold)
		json__string(json, "metric-threshold",
			     metric->threshold == THRESHOLD_BAD ? "bad" : "good");
	json__end_object(json);
}

static struct widths measure_columns(const struct results *counts)
{
	struct widths widths = { NAME_WIDTH_BEFORE_CGROUP, .unit = strlen("unit") };

	vec__for_each(count, &counts->rows) {
		widths.name = max(widths.name, utf8__count(count__name(count)));
		widths.unit = max(widths.unit, utf8__count(unit_of(count)));
		widths.cgroup = max(widths.cgroup, utf8__count(count->options->cgroup_name ?: ""));
	}
	if (!widths.cgroup)
		widths.name = max(widths.name, NAME_WIDTH);
	return widths;
}

/* Each metric after the first has a line without the count. */
static void print_row(const struct count_printer *printer, const struct widths *widths,
		      const struct count_line *line)
{
	const struct count_layout *layout = printer->layout;
	const char *cgroup = widths->cgroup ? line->count->options->cgroup_name ?: "" : NULL;
	AUTO_FREE char *text = format_value(layout, line->count);
	AUTO_VEC count_metric_vec metrics = {};
	AUTO_ARENA struct arena arena = {};

	count_formulas__derive(printer->counts, line->count, &arena, &metrics);
	if (!metrics.len)
		vec__push(&metrics,
			  count_formulas__own_event(printer->counts->scope, line->count->event) ?
				  (struct count_metric){} :
				  count_metrics__derive(printer->counts, line->count));
	vec__for_each(metric, &metrics) {
		const struct count *count = metric == metrics.items ? line->count : NULL;
		const char *value = count ? text : "";
		struct json json;

		count_printer__start_line(printer, line, &json);
		if (layout->json)
			json_row(printer, &json, cgroup, count, value, metric);
		else if (layout->separator)
			separated_row(printer, cgroup, count, value, metric);
		else
			table_row(printer, widths, count, value, metric);
	}
}

static void print_rows(const struct count_printer *printer)
{
	struct widths widths = measure_columns(printer->counts);
	AUTO_VEC count_line_vec lines = {};

	count_printer__list_lines(printer, false, &lines);
	vec__for_each(line, &lines)
		print_row(printer, &widths, line);
}

static void print_title(struct buf *out, const struct results *counts, const char *const *command)
{
	const struct target *target = counts->scope->target;

	buf__puts(out, "\n Performance counter stats for ");
	if (!command && target__is_workload(target))
		command = target->command;
	if (command) {
		for (const char *const *word = command; *word; word++) {
			buf__putc(out, word == command ? '\'' : ' ');
			buf__text(out, *word);
		}
	} else {
		buf__puts(out, target->pid_list ? "process id '" :
			       target->tid_list ? "thread id '" :
			       target->cpu_list ? "'CPU(s) " :
						  "'system wide");
		buf__text(out, target->pid_list ?: target->tid_list ?: target->cpu_list ?: "");
	}
	if (target->pid_list && target->tid_list) {
		buf__puts(out, "' and thread id '");
		buf__text(out, target->tid_list);
	}
	buf__putc(out, '\'');
	if (counts->elapsed.count > 1)
		buf__printf(out, " (%" PRIu64 " runs)", counts->elapsed.count);
	buf__puts(out, ":\n\n");
}

/* A run's bar shows how far it is from the mean. */
static void print_runs(struct buf *out, const u64_vec *times, double mean, int decimals)
{
	AUTO_FREE char *number = xasprintf("%.*f", decimals, mean);
	int indent = 18 - (int)min(strlen(number), 17);

	buf__printf(out, "%*s# Table of individual measurements:\n", indent, "");
	vec__for_each(time, times) {
		double seconds = (double)max(*time, 1) / 1e9, distance = seconds - mean;

		buf__printf(out, " %17.*f (%+.*f) ", decimals, seconds, decimals, distance);
		buf__fill(out, '#',
			  (size_t)fmin(1 + 100 * fabs(distance) / seconds / PERCENT_PER_BAR_MARK,
				       LONGEST_BAR));
		buf__putc(out, '\n');
	}
	buf__printf(out, "\n%*s# Final result:\n", indent, "");
}

static void print_times(struct buf *out, const struct results *counts, const u64_vec *run_times)
{
	const struct stats *elapsed = &counts->elapsed;
	double error = stats__std_error(elapsed);

	if (elapsed->count > 1) {
		/* Enough for three digits of the error. */
		int decimals = (int)fmin(fmax(2 - floor(log10(error)), 2), 9);

		if (run_times)
			print_runs(out, run_times, elapsed->mean, decimals);
		buf__printf(out, " %17.*f +- %.*f seconds time elapsed  ( +-%6.2f%% )\n\n",
			    decimals, elapsed->mean, decimals, error,
			    stats__std_error_percent(elapsed));
		return;
	}
	buf__printf(out, " %17.9f seconds time elapsed\n\n", elapsed->mean);
	if (counts->user.count)
		buf__printf(out, " %17.9f seconds user\n %17.9f seconds sys\n\n\n",
			    counts->user.mean, counts->system.mean);
}

void count_print__totals(struct buf *out, const struct count_layout *layout,
			 const struct results *counts, struct count_summary summary)
{
	GUARD(leave_locale) locale_t previous = enter_locale(layout);
	struct count_printer printer = { out, layout, .counts = counts };
	/* Such totals are in the columns of the intervals. */
	bool has_heading = summary.follows_intervals && layout->separator && layout->names_summary;

	if (count_layout__is_table(layout))
		print_title(out, counts, summary.command);
	if (layout->metric_only)
		metric_lines__print(&printer, !has_heading);
	else
		print_rows(&printer);
	if (!count_layout__is_table(layout))
		return;
	if (counts->rows.len)
		buf__putc(out, '\n');
	print_times(out, counts, summary.run_times);
}

void count_print__interval(struct buf *out, const struct count_layout *layout,
			   const struct results *counts, u64 number, u64 time)
{
	GUARD(leave_locale) locale_t previous = enter_locale(layout);
	struct count_printer printer = { out, layout, counts, true, time };
	bool is_table = count_layout__is_table(layout);
	bool with_heading = !number || layout->always_heading ||
			    (is_table && number % INTERVALS_PER_HEADING == 0);

	if (layout->metric_only) {
		metric_lines__print(&printer, with_heading);
		return;
	}
	if (is_table && with_heading) {
		count_printer__start_heading(&printer);
		buf__printf(out, "%18s unit events\n", "counts");
	}
	print_rows(&printer);
}
