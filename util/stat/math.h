/* SPDX-License-Identifier: GPL-2.0-or-later */
/* The arithmetic of counting: scaling for shared counters, and the spread of repeated runs. */
#pragma once

#include "base/common.h"

/* What read() gives. The times are in nanoseconds. */
struct readout {
	u64 value, enabled, running;
};

struct readout readout__since(struct readout now, struct readout before);
/* The count that the event would have reached, had it kept its counter while it was enabled. */
double readout__scaled(struct readout readout);

/* A series of values. It starts zeroed. */
struct spread {
	u64 count;
	double mean, squares; /* the second sums the squared distances from the first */
};

void spread__add(struct spread *spread, double value);
/* The standard error of the mean; 0 for fewer than two values. */
double spread__error(const struct spread *spread);
/* The same as a percentage of the mean. */
double spread__percent(const struct spread *spread);
