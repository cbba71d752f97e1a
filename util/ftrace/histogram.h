/* SPDX-License-Identifier: GPL-2.0-or-later */
/* The histogram of kperf ftrace latency. It starts zeroed but for its first group of members. */
#pragma once

#include "base/vec.h"
#include "output/rows.h"

struct duration_histogram {
	bool in_nanoseconds; /* or else in microseconds, as are the next three */
	u64 width;	     /* of a bucket; 0 for powers of two */
	u64 low, high;	     /* of the buckets with that width; 0 if not given */
	bool hides_empty;

	u64_vec starts; /* of each bucket, in nanoseconds; the last has no end */
	u64_vec counts;
	u64 count, total, min, max;
};

#define AUTO_DURATION_HISTOGRAM GUARD(duration_histogram__free)

struct error *duration_histogram__init(struct duration_histogram *histogram);
void duration_histogram__add(struct duration_histogram *histogram, u64 nanoseconds);
struct error *duration_histogram__print(const struct duration_histogram *histogram,
					struct rows *rows);
void duration_histogram__free(struct duration_histogram *histogram);
