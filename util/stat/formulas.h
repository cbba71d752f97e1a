/* SPDX-License-Identifier: GPL-2.0-or-later */
/* The values of the metrics of -M and --topdown, from a table of results. */
#pragma once

#include "metrics/set.h"
#include "stat/metrics.h"

#define NO_VALUE "n/a"

typedef VEC(struct count_metric) count_metric_vec;

/* Whether it was added for such metrics, and so has no other. */
bool count_formulas__own_event(const struct count_scope *scope, const struct event *event);
/* Of the metric, with its unit and then its name; it is in @arena. */
const char *count_formulas__heading(const struct chosen_metric *metric, struct arena *arena);
/* @count is that of the metric's event, in any place and cgroup. */
struct count_metric count_formulas__value(const struct results *counts, const struct count *count,
					  const struct chosen_metric *metric, struct arena *arena);
/* Appends those that are shown beside @count. Their texts are in @arena. */
void count_formulas__derive(const struct results *counts, const struct count *count,
			    struct arena *arena, count_metric_vec *metrics);
/* Says why metrics have no value, if that is for want of counters. */
void count_formulas__warn_of_uncounted(const struct results *counts);
