// SPDX-License-Identifier: GPL-2.0-or-later
#include "stat/metrics.h"

#include "sys/pmu.h"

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

/* On a hybrid CPU, the high half of the config names the PMU. */
static bool is_event(const struct perf_event_attr *attr, u32 type, u64 config)
{
	return attr->type == type && (u32)attr->config == config;
}

static const struct ratio *find_ratio(const struct perf_event_attr *attr)
{
	for (const struct ratio *ratio = ratios; ratio < ratios + ARRAY_SIZE(ratios); ratio++)
		if (is_event(attr, ratio->type, ratio->part))
			return ratio;
	return NULL;
}

/* The count of @event in the same place and cgroup, if it is above 0. */
static const struct count *beside(const struct results *counts, const struct count *count,
				  const struct event *event)
{
	const struct count *row = results__find(counts, event, count->place);

	return row && row->value.mean > 0 &&
			       streq(row->options->cgroup_name ?: "",
				     count->options->cgroup_name ?: "") ?
		       row :
		       NULL;
}

/* Before Linux 6.6, the config of an Arm event does not tell. */
static bool same_pmu(const struct event_options *a, const struct event_options *b)
{
	return !a->pmu || !b->pmu || streq(a->pmu, b->pmu);
}

/* One from the same group is best: it was counted over the same stretches of time. */
static const struct count *find_whole(const struct results *counts, const struct count *part,
				      const struct ratio *ratio)
{
	const struct perf_event_attr *own = &part->event->attr;
	const struct count *whole = NULL;

	vec__for_each(event, &counts->scope->selection->events.all) {
		const struct perf_event_attr *attr = &(*event)->attr;
		const struct count *row;

		if (is_event(attr, ratio->type, ratio->whole) &&
		    attr->config >> 32 == own->config >> 32 && same_levels(attr, own) &&
		    (row = beside(counts, part, *event)) && same_pmu(row->options, part->options) &&
		    !row->options->merged_name == !part->options->merged_name &&
		    (!whole || (*event)->leader == part->event->leader))
			whole = row;
	}
	return whole;
}

static double clock_seconds(const struct results *counts, const struct count *count)
{
	const struct event_options *options = count->options;
	const struct count *clock;

	/* The clock of whole CPUs has the time of the other kinds of core too. */
	if (target__has_cpus(counts->scope->target) && !options->merged_name &&
	    (options->is_hybrid || (options->pmu && pmu__is_hybrid(options->pmu))))
		return count->enabled.mean / 1e9;
	vec__for_each(event, &counts->scope->selection->events.all)
		if (event__is_clock(*event) && (clock = beside(counts, count, *event)))
			return clock->value.mean / 1e9;
	return 0;
}

static struct count_metric rate_of(double rate)
{
	static const char *const units[] = { "/sec", "K/sec", "M/sec", "G/sec" };
	size_t power = 0;

	for (; rate >= 1000 && power + 1 < ARRAY_SIZE(units); power++)
		rate /= 1000;
	return (struct count_metric){ units[power], rate, .decimals = 3 };
}

struct count_metric count_metrics__kind(const struct event *event)
{
	const struct ratio *ratio = find_ratio(&event->attr);

	if (ratio)
		return (struct count_metric){ ratio->unit, 0, 2,
					      .is_percentage = ratio->is_percentage };
	if (event__is_clock(event))
		return (struct count_metric){ "CPUs utilized", .decimals = 3 };
	if (is_event(&event->attr, PERF_TYPE_HARDWARE, PERF_COUNT_HW_CPU_CYCLES))
		return (struct count_metric){ "GHz", .decimals = 3 };
	return (struct count_metric){};
}

struct count_metric count_metrics__derive(const struct results *counts, const struct count *count)
{
	const struct ratio *ratio = find_ratio(&count->event->attr);
	struct count_metric metric = count_metrics__kind(count->event), none = {};

	if (!count__is_known(count))
		return none;
	if (ratio) {
		const struct count *whole = find_whole(counts, count, ratio);

		if (!whole)
			return none;
		metric.value =
			(ratio->is_percentage ? 100 : 1) * count->value.mean / whole->value.mean;
		return metric;
	}

	double seconds =
		event__is_clock(count->event) ? counts->elapsed.mean : clock_seconds(counts, count);

	if (!seconds)
		return none;
	if (!metric.unit)
		return rate_of(count->value.mean * (count->options->scale ?: 1) / seconds);
	metric.value = count->value.mean / 1e9 / seconds;
	return metric;
}

struct count_metric count_metrics__in_group(const member_count_vec *group,
					    const struct member_count *member)
{
	const struct perf_event_attr *own = &member->event->attr;
	const struct ratio *ratio = find_ratio(own);
	struct count_metric metric = count_metrics__kind(member->event);

	vec__for_each(other, group) {
		const struct perf_event_attr *attr = &other->event->attr;
		bool is_whole =
			ratio ? is_event(attr, ratio->type, ratio->whole) &&
					same_levels(attr, own) :
				event__is_clock(other->event) && !event__is_clock(member->event);

		if (!is_whole || !other->value)
			continue;
		metric.value = (metric.is_percentage ? 100 : 1) * member->value / other->value;
		return metric.unit ? metric : rate_of(metric.value * 1e9);
	}
	return (struct count_metric){};
}
