/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Sets a selection up for counting. */
#pragma once

#include "metrics/set.h"
#include "stat/topology.h"

#define COUNT_DETAIL_MAX 3

struct count_event_options {
	unsigned int detail;
	struct metric_options metrics;
	bool group;
	bool all_user, all_kernel;
	bool no_merge, hybrid_merge;
	bool starts_late; /* not at the command's exec */
};

enum metric_span aggregation__span(enum aggregation aggregation);

/* Comes before any event is parsed. @core_type is such as "atom", or NULL for all. */
struct error *count_events__start(struct selection *selection, const char *core_type);
/* Adds the default events unless there are others or metrics, then those of -d and of the metrics.
 */
struct error *count_events__add(struct selection *selection, const struct target *target,
				const struct count_event_options *options,
				struct metric_set *metrics);
/* Whether no event has to do with a task, so that a command only sets how long to count. */
bool count_events__are_uncore(const struct selection *selection);
struct error *count_events__configure(struct selection *selection, const struct target *target,
				      const struct count_event_options *options);
