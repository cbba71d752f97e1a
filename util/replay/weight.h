/* SPDX-License-Identifier: GPL-2.0-or-later */
/* The summed period and the number of a set of samples. */
#pragma once

#include "base/vec.h"

struct weight {
	u64 period, samples;
};

typedef VEC(struct weight) weight_vec;

static inline void weight__add(struct weight *sum, struct weight more)
{
	sum->period += more.period;
	sum->samples += more.samples;
}

static inline double percent_of(u64 part, u64 whole)
{
	return whole ? 100.0 * (double)part / (double)whole : 0;
}
