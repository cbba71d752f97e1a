// SPDX-License-Identifier: GPL-2.0-or-later
#include "ftrace/histogram.h"

#define DEFAULT_LINEAR_BUCKETS 20
#define MAX_LINEAR_BUCKETS 1000
#define MAX_BOUND 1000000000000ULL
#define BAR_WIDTH 46

static u64 unit_of(const struct duration_histogram *histogram)
{
	return histogram->in_nanoseconds ? 1 : 1000;
}

/* The doubling starts again at each larger unit, so that "1 - 2 ms" means just that. */
static void add_powers(struct duration_histogram *histogram)
{
	u64 unit = unit_of(histogram);

	for (int step = 0; step < 2; step++, unit *= 1000)
		for (u64 multiple = 1; multiple < 1000; multiple *= 2)
			vec__push(&histogram->starts, multiple * unit);
	vec__push(&histogram->starts, unit);
}

static struct error *add_linear(struct duration_histogram *histogram)
{
	u64 width = histogram->width, low = histogram->low;
	u64 high = histogram->high ?: low + DEFAULT_LINEAR_BUCKETS * width;

	if (max(max(width, low), histogram->high) > MAX_BOUND)
		return error__usage(
			"--bucket-range, --min-latency and --max-latency can be at most %llu",
			MAX_BOUND);
	if (high <= low)
		return error__usage("--max-latency must be above --min-latency");
	if ((high - low) / width > MAX_LINEAR_BUCKETS)
		return error__usage("that would be more than %d buckets; raise --bucket-range",
				    MAX_LINEAR_BUCKETS);
	for (u64 start = low ?: width; start < high; start += width)
		vec__push(&histogram->starts, start * unit_of(histogram));
	vec__push(&histogram->starts, high * unit_of(histogram));
	return NULL;
}

struct error *duration_histogram__init(struct duration_histogram *histogram)
{
	if (!histogram->width && (histogram->low || histogram->high))
		return error__usage("--min-latency and --max-latency go with --bucket-range");
	vec__push(&histogram->starts, 0);
	if (histogram->width)
		TRY(add_linear(histogram));
	else
		add_powers(histogram);
	vec__resize(&histogram->counts, histogram->starts.len);
	return NULL;
}

void duration_histogram__add(struct duration_histogram *histogram, u64 nanoseconds)
{
	size_t bucket = 0;

	while (bucket + 1 < histogram->starts.len &&
	       histogram->starts.items[bucket + 1] <= nanoseconds)
		bucket++;
	histogram->counts.items[bucket]++;
	histogram->min = histogram->count++ ? min(histogram->min, nanoseconds) : nanoseconds;
	histogram->max = max(histogram->max, nanoseconds);
	histogram->total += nanoseconds;
}

/* Powers of two are in the largest unit that the start reaches. */
static void print_range(const struct duration_histogram *histogram, size_t bucket,
			struct rows *rows)
{
	static const char *const names[] = { "ns", "us", "ms", " s" };
	bool is_last = bucket + 1 == histogram->starts.len;
	u64 start = histogram->starts.items[bucket],
	    end = is_last ? 0 : histogram->starts.items[bucket + 1];
	u64 unit = unit_of(histogram);
	size_t name = !histogram->in_nanoseconds;

	for (; !histogram->width && start >= unit * 1000 && name + 1 < ARRAY_SIZE(names);
	     unit *= 1000)
		name++;
	ROWS_CELL(rows, "from_ns", start, "%6" PRIu64 " - ", start / unit);
	if (is_last)
		rows__label(rows, "%4s", "...");
	else
		ROWS_CELL(rows, "to_ns", end, "%4" PRIu64, end / unit);
	rows__label(rows, " %s", names[name]);
}

static struct error *print_bucket(const struct duration_histogram *histogram, size_t bucket,
				  struct rows *rows)
{
	static const char bar[BAR_WIDTH + 1] = "##############################################";
	u64 count = histogram->counts.items[bucket];

	rows__begin_row(rows, NULL);
	print_range(histogram, bucket, rows);
	ROWS_CELL(rows, "count", count, " | %10" PRIu64 " | %-*.*s |", count, BAR_WIDTH,
		  count ? (int)(count * BAR_WIDTH / histogram->count) : 0, bar);
	return rows__end_row(rows);
}

static void print_statistics(const struct duration_histogram *histogram, struct rows *rows)
{
	u64 unit = unit_of(histogram),
	    average = histogram->count ? histogram->total / histogram->count : 0;

	rows__label(rows, "\n# statistics  (in %s)\n", histogram->in_nanoseconds ? "nsec" : "usec");
	ROWS_CELL(rows, "total_ns", histogram->total, "  total time: %20" PRIu64 "\n",
		  histogram->total / unit);
	ROWS_CELL(rows, "avg_ns", average, "    avg time: %20" PRIu64 "\n", average / unit);
	ROWS_CELL(rows, "max_ns", histogram->max, "    max time: %20" PRIu64 "\n",
		  histogram->max / unit);
	ROWS_CELL(rows, "min_ns", histogram->min, "    min time: %20" PRIu64 "\n",
		  histogram->min / unit);
	ROWS_CELL(rows, "calls", histogram->count, "       count: %20" PRIu64 "\n",
		  histogram->count);
}

struct error *duration_histogram__print(const struct duration_histogram *histogram,
					struct rows *rows)
{
	rows__begin_table(rows, "buckets");
	rows__label(rows, "#   DURATION     |      COUNT | %-*s |\n", BAR_WIDTH, "GRAPH");
	for (size_t bucket = 0; bucket < histogram->counts.len; bucket++)
		if (histogram->counts.items[bucket] || !histogram->hides_empty)
			TRY(print_bucket(histogram, bucket, rows));
	rows__end_table(rows);
	print_statistics(histogram, rows);
	return NULL;
}

void duration_histogram__free(struct duration_histogram *histogram)
{
	vec__free(&histogram->starts);
	vec__free(&histogram->counts);
}
