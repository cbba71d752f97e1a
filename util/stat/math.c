// SPDX-License-Identifier: GPL-2.0-or-later
#include "stat/math.h"

#include <math.h>

struct readout readout__since(struct readout now, struct readout before)
{
	return (struct readout){ now.value - before.value, now.enabled - before.enabled,
				 now.running - before.running };
}

double readout__scaled(struct readout readout)
{
	if (!readout.running || readout.running >= readout.enabled)
		return (double)readout.value;
	return round((double)readout.value * (double)readout.enabled / (double)readout.running);
}

/* Welford's method: a plain sum of squares loses a small spread among large counts. */
void spread__add(struct spread *spread, double value)
{
	double distance = value - spread->mean;

	spread->mean += distance / (double)++spread->count;
	spread->squares += distance * (value - spread->mean);
}

double spread__error(const struct spread *spread)
{
	double count = (double)spread->count;

	return spread->count < 2 ? 0 : sqrt(spread->squares / (count - 1) / count);
}

double spread__percent(const struct spread *spread)
{
	return spread->mean ? 100 * spread__error(spread) / spread->mean : 0;
}
