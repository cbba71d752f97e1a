/* SPDX-License-Identifier: GPL-2.0-or-later */
/* What a count means beside the others: a share, a ratio or a rate. */
#pragma once

#include "stat/results.h"

struct count_metric {
	const char *unit; /* NULL if there is no metric */
	double value;
	int decimals;
	bool is_percentage;
};

struct count_metric count_metrics__derive(const struct results *counts, const struct count *count);
