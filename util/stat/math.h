/* SPDX-License-Identifier: GPL-2.0-or-later */
/* The arithmetic of counting: scaling for multiplexing, and the statistics of repeated runs. */
#pragma once

#include "base/common.h"

/* What read() gives. The times are in nanoseconds. */
struct readout {
	u64 value, enabled, running;
};

struct readout readout__since(struct readout now, struct readout before);
/* Extrapolates the count of a multiplexed event from its running time to its enabled time. */
double readout__scaled(struct readout readout);

/* A series of values. It starts zeroed. */
struct spread {
	u64 count;
	double mean, squares; /* the latter sums the squared deviations from the mean */
};

void spread__add(struct spread *spread, double value);
/* The standard error of the mean; 0 for fewer than two values. */
double spread__error(const struct spread *spread);
/* The same as a percentage of the mean. */
double spread__percent(const struct spread *spread);
