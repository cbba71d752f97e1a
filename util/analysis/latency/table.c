// SPDX-License-Identifier: GPL-2.0-or-later
#include "analysis/latency/table.h"

#include "base/utf8.h"

#define BAR_WIDTH 40
#define NO_VALUE "-"

static u32 label_id(struct latency_table *table, const char *label)
{
	return label ? intern__add_string(&table->labels, label) + 1 : 0;
}

struct latency_row *latency_table__row(struct latency_table *table, u32 function,
				       const char *entry_label, const char *end_label)
{
	struct call_group group = { function,
				    { label_id(table, entry_label), label_id(table, end_label) } };
	u32 id;

	if (intern__insert(&table->groups, &group, sizeof(group), &id))
		vec__push(&table->rows, { .group = group });
	return &table->rows.items[id];
}

void call_labels__item(const struct latency_plan *plan, const char *const labels[SIDE_COUNT],
		       size_t index, struct buf *out)
{
	const struct grouping *groupings = plan->groupings.items;
	const char *label = labels[groupings[index].side];

	for (size_t i = 0; label && i < index; i++)
		if (groupings[i].side == groupings[index].side)
			label = strchr(label, '\t') + 1;
	buf__add(out, label ?: NO_VALUE, label ? strcspn(label, "\t") : strlen(NO_VALUE));
}

struct printer {
	const struct latency_table *table;
	const struct latency_plan *plan;
	struct rows *rows;
	size_t name_width, widths[GROUPINGS_MAX];
	bool has_unfinished, has_untimed;
	struct buf text;
};

static const char *item_of(struct printer *printer, const struct latency_row *row, size_t index)
{
	const char *labels[SIDE_COUNT] = {};

	for (enum call_side side = 0; side < SIDE_COUNT; side++)
		if (row->group.labels[side])
			labels[side] =
				intern__get(&printer->table->labels, row->group.labels[side] - 1);
	printer->text.len = 0;
	call_labels__item(printer->plan, labels, index, &printer->text);
	return buf__string(&printer->text);
}

static const char *duration_of(struct printer *printer, u64 duration)
{
	printer->text.len = 0;
	buf__duration(&printer->text, duration);
	return buf__string(&printer->text);
}

static const char *name_of(const struct printer *printer, const struct latency_row *row)
{
	return printer->plan->functions.items[row->group.function];
}

static u64 count_untimed(const struct latency_row *row)
{
	return row->lost_tail_calls + row->reentered;
}

static void measure(struct printer *printer)
{
	printer->name_width = strlen("Function");
	for (size_t i = 0; i < printer->plan->groupings.len; i++)
		printer->widths[i] = utf8__count(printer->plan->groupings.items[i].text);
	vec__for_each(row, &printer->table->rows) {
		printer->name_width = max(printer->name_width, utf8__count(name_of(printer, row)));
		for (size_t i = 0; i < printer->plan->groupings.len; i++)
			printer->widths[i] =
				max(printer->widths[i], utf8__count(item_of(printer, row, i)));
		printer->has_unfinished |= row->unfinished > 0;
		printer->has_untimed |= count_untimed(row) > 0;
	}
}

static void print_padded(struct printer *printer, const char *text, size_t width)
{
	rows__label(printer->rows, "%s%*s  ", text, (int)(width - utf8__count(text)), "");
}

static void print_heading(struct printer *printer)
{
	print_padded(printer, latency_plan__is_span(printer->plan) ? "Span" : "Function",
		     printer->name_width);
	for (size_t i = 0; i < printer->plan->groupings.len; i++)
		print_padded(printer, printer->plan->groupings.items[i].text, printer->widths[i]);
	rows__label(printer->rows, "%9s%10s%10s%10s%10s%10s%s%s\n", "Calls", "Total", "p50", "p90",
		    "p99", "Max", printer->has_unfinished ? "  Unfinished" : "",
		    printer->has_untimed ? "  Untimed" : "");
}

static void print_group(struct printer *printer, const struct latency_row *row)
{
	struct rows *rows = printer->rows;
	size_t count = printer->plan->groupings.len;

	ROWS_VALUE(rows, "name", name_of(printer, row));
	print_padded(printer, name_of(printer, row), printer->name_width);
	if (count && rows->is_json)
		json__begin_object(&rows->json, "by");
	for (size_t i = 0; i < count; i++) {
		ROWS_VALUE(rows, printer->plan->groupings.items[i].text, item_of(printer, row, i));
		print_padded(printer, item_of(printer, row, i), printer->widths[i]);
	}
	if (count && rows->is_json)
		json__end_object(&rows->json);
}

static void print_duration(struct printer *printer, const struct latency_row *row, const char *key,
			   u64 duration)
{
	ROWS_CELL(printer->rows, key, duration, "%10s",
		  row->durations.all.calls ? duration_of(printer, duration) : NO_VALUE);
}

static void print_bar(struct printer *printer, u32 power, u64 calls, u64 most)
{
	struct rows *rows = printer->rows;
	u64 from = power ? 1ULL << power : 0, to = 2ULL << power;

	rows__begin_row(rows, NULL);
	ROWS_CELL(rows, "from_ns", from, "%10s ..", duration_of(printer, from));
	ROWS_CELL(rows, "to_ns", to, "%8s", duration_of(printer, to));
	ROWS_CELL(rows, "calls", calls, " %10" PRIu64 "%s", calls, calls ? " " : "");
	for (u64 i = 0; i * most < calls * BAR_WIDTH; i++)
		rows__label(rows, "#");
}

static struct error *print_histogram(struct printer *printer, const struct latency_row *row)
{
	u64 calls[64], most = 0;
	u32 first = ARRAY_SIZE(calls), end = 0;

	histogram__by_power_of_two(&row->durations, calls);
	for (u32 power = 0; power < ARRAY_SIZE(calls); power++) {
		first = calls[power] ? min(first, power) : first;
		end = calls[power] ? power + 1 : end;
		most = max(most, calls[power]);
	}
	rows__begin_table(printer->rows, "histogram");
	for (u32 power = first; power < end; power++) {
		print_bar(printer, power, calls[power], most);
		TRY(rows__end_row(printer->rows));
	}
	rows__end_table(printer->rows);
	return NULL;
}

static struct error *print_row(struct printer *printer, const struct latency_row *row,
			       bool with_histogram)
{
	const struct histogram *durations = &row->durations;
	struct rows *rows = printer->rows;

	rows__begin_row(rows, NULL);
	print_group(printer, row);
	ROWS_CELL(rows, "calls", durations->all.calls, "%9" PRIu64, durations->all.calls);
	print_duration(printer, row, "total_ns", durations->all.total);
	print_duration(printer, row, "p50_ns", histogram__percentile(durations, 50));
	print_duration(printer, row, "p90_ns", histogram__percentile(durations, 90));
	print_duration(printer, row, "p99_ns", histogram__percentile(durations, 99));
	print_duration(printer, row, "max_ns", durations->all.max);
	ROWS_VALUE(rows, "unfinished", row->unfinished);
	ROWS_VALUE(rows, "untimed", count_untimed(row));
	if (printer->has_unfinished)
		rows__label(rows, "%12" PRIu64, row->unfinished);
	if (printer->has_untimed)
		rows__label(rows, "%9" PRIu64, count_untimed(row));
	TRY(with_histogram ? print_histogram(printer, row) : NULL);
	return rows__end_row(rows);
}

/* In text they come after the table, each under its name. */
static struct error *print_histograms(struct printer *printer)
{
	vec__for_each(row, &printer->table->rows) {
		if (!row->durations.all.calls)
			continue;
		rows__label(printer->rows, "\n%s", name_of(printer, row));
		for (size_t i = 0; i < printer->plan->groupings.len; i++)
			rows__label(printer->rows, " %s=%s", printer->plan->groupings.items[i].text,
				    item_of(printer, row, i));
		rows__label(printer->rows, "\n");
		TRY(print_histogram(printer, row));
	}
	return NULL;
}

static int compare_rows(const void *left, const void *right)
{
	const struct latency_row *a = left, *b = right;

	return compare(b->durations.all.total, a->durations.all.total)			 ?:
		       compare(a->group.function, b->group.function)			 ?:
		       compare(a->group.labels[SIDE_ENTRY], b->group.labels[SIDE_ENTRY]) ?:
		       compare(a->group.labels[SIDE_END], b->group.labels[SIDE_END]);
}

static void add_uncalled_functions(struct latency_table *table)
{
	AUTO_FREE bool *has_row = xcalloc(table->plan->functions.len, sizeof(*has_row));

	vec__for_each(row, &table->rows)
		has_row[row->group.function] = true;
	for (u32 function = 0; function < table->plan->functions.len; function++)
		if (!has_row[function])
			latency_table__row(table, function, NULL, NULL);
}

static struct error *print_all(struct printer *printer, bool with_histograms)
{
	struct rows *rows = printer->rows;

	measure(printer);
	print_heading(printer);
	rows__begin_table(rows, "rows");
	vec__for_each(row, &printer->table->rows)
		TRY(print_row(printer, row, with_histograms && rows->is_json));
	rows__end_table(rows);
	return with_histograms && !rows->is_json ? print_histograms(printer) : NULL;
}

void latency_table__free(struct latency_table *table)
{
	vec__for_each(row, &table->rows)
		histogram__free(&row->durations);
	vec__free(&table->rows);
	intern__free(&table->groups);
	intern__free(&table->labels);
}

struct error *latency_table__print(struct latency_table *table, bool with_histograms,
				   struct rows *rows)
{
	struct printer printer = { table, table->plan, .rows = rows };

	add_uncalled_functions(table);
	vec__sort(&table->rows, compare_rows);

	struct error *err = print_all(&printer, with_histograms);

	buf__free(&printer.text);
	latency_table__free(table);
	return err;
}
