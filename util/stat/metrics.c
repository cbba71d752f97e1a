// SPDX-License-Identifier: GPL-2.0-or-later
#include "stat/metrics.h"

#define HARDWARE(part, whole) PERF_TYPE_HARDWARE, PERF_COUNT_HW_##part, PERF_COUNT_HW_##whole
#define LOAD_MISSES(cache)                                                                       \
	PERF_TYPE_HW_CACHE, PERF_COUNT_HW_CACHE_##cache | PERF_COUNT_HW_CACHE_RESULT_MISS << 16, \
		PERF_COUNT_HW_CACHE_##cache

static const struct ratio {
	u32 type;
	u64 part, whole;
	const char *unit;
	bool is_percentage;
} ratios[] = {
	{ HARDWARE(INSTRUCTIONS, CPU_CYCLES), "insn per cycle", false },
	{ HARDWARE(BRANCH_MISSES, BRANCH_INSTRUCTIONS), "of all branches", true },
	{ HARDWARE(CACHE_MISSES, CACHE_REFERENCES), "of all cache refs", true },
	{ HARDWARE(STALLED_CYCLES_FRONTEND, CPU_CYCLES), "frontend cycles idle", true },
	{ HARDWARE(STALLED_CYCLES_BACKEND, CPU_CYCLES), "backend cycles idle", true },
	{ LOAD_MISSES(L1D), "of all L1-dcache accesses", true },
	{ LOAD_MISSES(L1I), "of all L1-icache accesses", true },
	{ LOAD_MISSES(LL), "of all LL-cache accesses", true },
	{ LOAD_MISSES(DTLB), "of all dTLB cache accesses", true },
	{ LOAD_MISSES(ITLB), "of all iTLB cache accesses", true },
};

static bool same_levels(const struct perf_event_attr *a, const struct perf_event_attr *b)
{
	return a->exclude_user == b->exclude_user && a->exclude_kernel == b->exclude_kernel &&
	       a->exclude_hv == b->exclude_hv && a->exclude_host == b->exclude_host &&
	       a->exclude_guest == b->exclude_guest && a->exclude_idle == b->exclude_idle;
}

/* One from the same group is best: it was counted over the same stretches of time. */
static struct count_metric ratio_of(const struct results *counts, const struct count *part,
				    const struct ratio *ratio)
{
	const struct count *whole = NULL;

	vec__for_each(row, &counts->rows) {
		const struct perf_event_attr *attr = &row->event->attr;

		if (row->cpu == part->cpu && attr->type == ratio->type &&
		    attr->config == ratio->whole && same_levels(attr, &part->event->attr) &&
		    row->value.mean > 0 && (!whole || row->event->leader == part->event->leader))
			whole = row;
	}
	if (!whole)
		return (struct count_metric){};
	return (struct count_metric){ ratio->unit,
				      (ratio->is_percentage ? 100 : 1) * part->value.mean /
					      whole->value.mean,
				      2, ratio->is_percentage };
}

static double clock_seconds(const struct results *counts, int cpu)
{
	vec__for_each(row, &counts->rows)
		if (row->cpu == cpu && event__is_clock(row->event) && row->value.mean > 0)
			return row->value.mean / 1e9;
	return 0;
}

static struct count_metric rate_of(const struct count *count, double seconds)
{
	static const char *const units[] = { "/sec", "K/sec", "M/sec", "G/sec" };
	const struct perf_event_attr *attr = &count->event->attr;
	double rate = count->value.mean * (count->options->scale ?: 1) / seconds;
	size_t power = 0;

	if (attr->type == PERF_TYPE_HARDWARE && attr->config == PERF_COUNT_HW_CPU_CYCLES)
		return (struct count_metric){ "GHz", rate / 1e9, 3, false };
	for (; rate >= 1000 && power + 1 < ARRAY_SIZE(units); power++)
		rate /= 1000;
	return (struct count_metric){ units[power], rate, 3, false };
}

struct count_metric count_metrics__derive(const struct results *counts, const struct count *count)
{
	const struct perf_event_attr *attr = &count->event->attr;

	if (!count__is_known(count))
		return (struct count_metric){};
	if (event__is_clock(count->event))
		return (struct count_metric){ "CPUs utilized",
					      count->value.mean / 1e9 / counts->elapsed.mean, 3,
					      false };
	for (const struct ratio *ratio = ratios; ratio < ratios + ARRAY_SIZE(ratios); ratio++)
		if (attr->type == ratio->type && attr->config == ratio->part)
			return ratio_of(counts, count, ratio);

	double seconds = clock_seconds(counts, count->cpu);

	return seconds ? rate_of(count, seconds) : (struct count_metric){};
}
