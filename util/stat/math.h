/* SPDX-License-Identifier: GPL-2.0-or-later */
/* The arithmetic of counting: scaling for multiplexing, and the statistics of repeated runs. */
#pragma once

#include "base/common.h"

/* What read() of a counter gives. The times are in nanoseconds. */
struct counter_reading {
	u64 value, enabled, running;
};

struct counter_reading counter_reading__since(struct counter_reading now,
					      struct counter_reading before);
/* Extrapolates the count of a multiplexed event from its running time to its enabled time. */
double counter_reading__scaled(struct counter_reading reading);

/* The running mean and variance of a series of values. It starts zeroed. */
struct stats {
	u64 count;
	double mean, squares; /* the latter sums the squared deviations from the mean */
};

void stats__add(struct stats *stats, double value);
/* The standard error of the mean; 0 for fewer than two values. */
double stats__std_error(const struct stats *stats);
/* The same as a percentage of the mean. */
double stats__std_error_percent(const struct stats *stats);
