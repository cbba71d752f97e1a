// SPDX-License-Identifier: GPL-2.0-or-later
#include "stat/print.h"

#include <locale.h>
#include <math.h>

#include "output/json.h"
#include "stat/metrics.h"

#define NAME_WIDTH 32
#define METRIC_WIDTH 35
#define INTERVALS_PER_HEADING 25

struct printer {
	struct buf *out;
	const struct count_layout *layout;
	const struct results *counts;
	const char *time; /* the end of the interval in seconds, or NULL for totals */
	u64 time_ns;
	size_t name_width, unit_width;
};

static bool is_table(const struct count_layout *layout)
{
	return !layout->json && !layout->separator;
}

/* Only the table follows the user's LC_NUMERIC. Returns the locale to restore, or NULL. */
static locale_t enter_locale(const struct count_layout *layout)
{
	locale_t users = is_table(layout) ? newlocale(LC_NUMERIC_MASK, "", NULL) : NULL;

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
	return xasprintf(is_table(layout) && layout->group_digits ? "%'.*f" : "%.*f", decimals,
			 value);
}

static size_t count_characters(const char *text)
{
	size_t count = 0;

	for (; *text; text++)
		count += (*text & 0xc0) != 0x80;
	return count;
}

/* Pads the text after offset @start with spaces to @width characters. */
static void pad(struct buf *out, size_t start, size_t width)
{
	buf__fill(out, ' ', width - min(width, count_characters(buf__string(out) + start)));
}

static void add_padded(struct buf *out, const char *text, size_t width)
{
	size_t start = out->len;

	buf__text(out, text);
	pad(out, start, width);
}

static void table_row(const struct printer *printer, const struct count *count, const char *value,
		      const struct count_metric *metric)
{
	struct buf *out = printer->out;

	if (printer->time)
		buf__printf(out, "%16s ", printer->time);
	if (count->cpu >= 0)
		buf__printf(out, "CPU%-8d", count->cpu);
	buf__fill(out, ' ', 18 - min(18, count_characters(value)));
	buf__printf(out, "%s ", value);
	add_padded(out, unit_of(count), printer->unit_width);
	buf__putc(out, ' ');
	add_padded(out, count->event->name, printer->name_width);

	size_t start = out->len;

	if (metric->unit)
		buf__printf(out, " # %*.*f%s %s", 5 + metric->decimals, metric->decimals,
			    metric->value,
			    metric->is_percentage ? "%" :
			    metric->decimals == 2 ? " " :
						    "",
			    metric->unit);
	pad(out, start, METRIC_WIDTH);
	if (stats__std_error_percent(&count->value) > 0)
		buf__printf(out, "  ( +-%6.2f%% )", stats__std_error_percent(&count->value));
	if (percent_running(count) < 100)
		buf__printf(out, "  (%.2f%%)", percent_running(count));
	while (out->data[out->len - 1] == ' ')
		out->len--;
	buf__putc(out, '\n');
}

/* A name such as cpu/event=1,umask=2/ is quoted, so that it stays one field. */
static void add_field(struct buf *out, const char *text, const char *separator)
{
	AUTO_BUF struct buf safe = {};

	buf__text(&safe, text);

	const char *at = buf__string(&safe);
	const char *quote = strstr(at, separator) || strchr(at, '"') ? "\"" : "";

	buf__puts(out, quote);
	for (; *at; at++)
		buf__fill(out, *at, *at == '"' ? 2 : 1);
	buf__puts(out, quote);
}

static void separated_row(const struct printer *printer, const struct count *count,
			  const char *value, const struct count_metric *metric)
{
	const char *separator = printer->layout->separator;
	AUTO_ARENA struct arena arena = {};
	const char *fields[] = {
		count->cpu >= 0 ? arena__printf(&arena, "CPU%d", count->cpu) : NULL,
		value,
		unit_of(count),
		count->event->name,
		printer->layout->with_spread ?
			arena__printf(&arena, "%.2f%%", stats__std_error_percent(&count->value)) :
			NULL,
		arena__printf(&arena, "%.0f", count->running.mean),
		arena__printf(&arena, "%.2f", percent_running(count)),
		metric->unit ? arena__printf(&arena, "%.*f", metric->decimals, metric->value) : "",
	};

	if (printer->time)
		buf__printf(printer->out, "%16s%s", printer->time, separator);
	for (size_t i = 0; i < ARRAY_SIZE(fields); i++) {
		if (!fields[i])
			continue;
		add_field(printer->out, fields[i], separator);
		buf__puts(printer->out, separator);
	}
	add_field(printer->out, metric->unit ?: "", separator);
	buf__putc(printer->out, '\n');
}

static void json_row(const struct printer *printer, const struct count *count, const char *value,
		     const struct count_metric *metric)
{
	struct json json = { .out = printer->out, .spaced = true };

	json__begin_object(&json, NULL);
	if (printer->time)
		json__seconds(&json, "interval", printer->time_ns);
	if (count->cpu >= 0) {
		AUTO_FREE char *cpu = xasprintf("%d", count->cpu);

		json__string(&json, "cpu", cpu);
	}
	json__string(&json, "counter-value", value);
	json__string(&json, "unit", unit_of(count));
	json__string(&json, "event", count->event->name);
	if (printer->layout->with_spread)
		json__double(&json, "variance", stats__std_error_percent(&count->value), 2);
	json__double(&json, "event-runtime", count->running.mean, 0);
	json__double(&json, "pcnt-running", percent_running(count), 2);
	json__double(&json, "metric-value", metric->value, 6);
	json__string(&json, "metric-unit", metric->unit ?: "");
	json__end_object(&json);
}

static void print_rows(struct printer *printer)
{
	const struct count_layout *layout = printer->layout;

	printer->name_width = NAME_WIDTH;
	vec__for_each(count, &printer->counts->rows) {
		printer->name_width =
			max(printer->name_width, count_characters(count->event->name));
		printer->unit_width = max(printer->unit_width, count_characters(unit_of(count)));
	}
	printer->unit_width = max(printer->unit_width, strlen("unit"));
	vec__for_each(count, &printer->counts->rows) {
		struct count_metric metric = count_metrics__derive(printer->counts, count);
		AUTO_FREE char *value = format_value(layout, count);

		(layout->json	   ? json_row :
		 layout->separator ? separated_row :
				     table_row)(printer, count, value, &metric);
	}
}

static void print_title(struct buf *out, const struct results *counts)
{
	const struct target *target = counts->target;

	buf__puts(out, "\n Performance counter stats for ");
	if (target__is_workload(target)) {
		for (const char *const *word = target->command; *word; word++) {
			buf__putc(out, word == target->command ? '\'' : ' ');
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

static void print_times(struct buf *out, const struct results *counts)
{
	const struct stats *elapsed = &counts->elapsed;
	double error = stats__std_error(elapsed);

	if (elapsed->count > 1) {
		/* Enough for three digits of the error. */
		int decimals = (int)fmin(fmax(2 - floor(log10(error)), 2), 9);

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
			 const struct results *counts)
{
	GUARD(leave_locale) locale_t previous = enter_locale(layout);

	if (is_table(layout))
		print_title(out, counts);
	print_rows(&(struct printer){ .out = out, .layout = layout, .counts = counts });
	if (!is_table(layout))
		return;
	if (counts->rows.len)
		buf__putc(out, '\n');
	print_times(out, counts);
}

void count_print__interval(struct buf *out, const struct count_layout *layout,
			   const struct results *counts, u64 number, u64 time)
{
	GUARD(leave_locale) locale_t previous = enter_locale(layout);
	AUTO_FREE char *seconds =
		xasprintf("%" PRIu64 ".%09" PRIu64, time / 1000000000, time % 1000000000);

	if (is_table(layout) && number % INTERVALS_PER_HEADING == 0)
		buf__printf(out, "#%15s %s%18s unit events\n", "time",
			    counts->per_cpu ? "CPU        " : "", "counts");
	print_rows(&(struct printer){
		.out = out, .layout = layout, .counts = counts, .time = seconds, .time_ns = time });
}
