// SPDX-License-Identifier: GPL-2.0-or-later
#include "analysis/latency/histogram.h"

static void add_sum(struct duration_sum *to, struct duration_sum sum)
{
	to->calls += sum.calls;
	to->total += sum.total;
	to->max = max(to->max, sum.max);
}

void histogram__add(struct histogram *histogram, u32 bucket, struct duration_sum sum)
{
	size_t low = partition_point(i, histogram->buckets.len,
				     histogram->buckets.items[i].number < bucket);

	if (low == histogram->buckets.len || histogram->buckets.items[low].number != bucket) {
		vec__push(&histogram->buckets, {});

		struct duration_bucket *place = histogram->buckets.items + low;

		memmove(place + 1, place, (histogram->buckets.len - 1 - low) * sizeof(*place));
		*place = (struct duration_bucket){ .number = bucket };
	}
	add_sum(&histogram->buckets.items[low].sum, sum);
	add_sum(&histogram->all, sum);
}

u64 histogram__percentile(const struct histogram *histogram, unsigned int percent)
{
	u64 rank = (histogram->all.calls * percent + 99) / 100, seen = 0;

	vec__for_each(bucket, &histogram->buckets) {
		seen += bucket->sum.calls;
		if (seen == rank)
			return bucket->sum.max;
		if (seen > rank)
			return bucket->sum.total / bucket->sum.calls;
	}
	return 0;
}

void histogram__by_power_of_two(const struct histogram *histogram, u64 calls[64])
{
	memset(calls, 0, 64 * sizeof(*calls));
	vec__for_each(bucket, &histogram->buckets)
		calls[63 - __builtin_clzll(bucket->sum.max | 1)] += bucket->sum.calls;
}

void histogram__free(struct histogram *histogram)
{
	vec__free(&histogram->buckets);
}
