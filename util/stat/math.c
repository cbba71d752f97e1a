// SPDX-License-Identifier: GPL-2.0-or-later
#include "stat/math.h"

#include <math.h>

struct counter_reading counter_reading__since(struct counter_reading now,
					      struct counter_reading before)
{
	return (struct counter_reading){ now.value - before.value, now.enabled - before.enabled,
					 now.running - before.running };
}

double counter_reading__scaled(struct counter_reading reading)
{
	if (!reading.running || reading.running >= reading.enabled)
		return (double)reading.value;
	return round((double)reading.value * (double)reading.enabled / (double)reading.running);
}

/* Welford's method: a plain sum of squares loses a small spread among large counts. */
void stats__add(struct stats *stats, double value)
{
	double distance = value - stats->mean;

	stats->mean += distance / (double)++stats->count;
	stats->squares += distance * (value - stats->mean);
}

double stats__std_error(const struct stats *stats)
{
	double count = (double)stats->count;

	return stats->count < 2 ? 0 : sqrt(stats->squares / (count - 1) / count);
}

double stats__std_error_percent(const struct stats *stats)
{
	return stats->mean ? 100 * stats__std_error(stats) / stats->mean : 0;
}
