/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * Durations in log-linear buckets, 64 to each power of two, so that two durations in one bucket
 * differ by less than 1.6%. It starts zeroed, and keeps only the buckets that are in use.
 */
#pragma once

#include "base/vec.h"

#define BUCKET_BITS 6

struct duration_sum {
	u64 calls, total, max;
};

struct duration_bucket {
	u32 number;
	struct duration_sum sum;
};

struct histogram {
	VEC(struct duration_bucket) buckets; /* by number */
	struct duration_sum all;
};

static inline u32 histogram__bucket_of(u64 duration)
{
	u32 shift = 63 - BUCKET_BITS - __builtin_clzll(duration | 1ULL << BUCKET_BITS);

	return (shift << BUCKET_BITS) + (u32)(duration >> shift);
}

void histogram__add(struct histogram *histogram, u32 bucket, struct duration_sum sum);
/* The least duration that this share of the calls do not exceed, within the width of a bucket. */
u64 histogram__percentile(const struct histogram *histogram, unsigned int percent);
/* Sets @calls[N] to the number of calls that took at least 2^N ns and less than twice that. */
void histogram__by_power_of_two(const struct histogram *histogram, u64 calls[64]);
void histogram__free(struct histogram *histogram);
