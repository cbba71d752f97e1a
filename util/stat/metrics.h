/* SPDX-License-Identifier: GPL-2.0-or-later */
/* What a count means beside the others: a share, a ratio or a rate. */
#pragma once

#include "stat/results.h"

struct count_metric {
	const char *unit; /* NULL if there is no metric */
	double value;
	int decimals;
	bool is_percentage;
	bool is_named; /* it is one of -M: the unit ends with its name, and the value may be NaN */
	enum {
		THRESHOLD_UNKNOWN,
		THRESHOLD_GOOD,
		THRESHOLD_BAD
	} threshold;
};

struct count_metric count_metrics__derive(const struct results *counts, const struct count *count);
/* The unit of its metric whatever the counts are, without a value. A rate has none. */
struct count_metric count_metrics__kind(const struct event *event);

/* What the members of one group have counted between two samples. */
struct member_count {
	const struct event *event;
	double value;
};

typedef VEC(struct member_count) member_count_vec;

/* A clock has none, since no sample tells how much time has elapsed. */
struct count_metric count_metrics__in_group(const member_count_vec *group,
					    const struct member_count *member);
