/* SPDX-License-Identifier: GPL-2.0-or-later */
/* The table of results: a row for each event, or each event and CPU, over one or more runs. */
#pragma once

#include "measure/counters.h"
#include "stat/math.h"

struct count {
	const struct event *event;
	const struct event_options *options;
	int cpu; /* -1 for a sum */
	/* @value leaves out the runs in which the event was enabled but never scheduled. */
	struct stats value, enabled, running;
};

/* It starts zeroed except for its first group of members, and owns the rest. */
struct results {
	const struct selection *selection;
	const struct target *target;
	bool per_cpu, scale;

	VEC(struct count) rows;
	struct stats elapsed, user, system; /* in seconds */
	VEC(struct counter_reading) latest; /* by counter; to be emptied when there are new ones */
};

/* Reads the counters, and adds what they have gained since the last time as one more run. */
struct error *results__add_run(struct results *counts, const struct counters *counters);
/* Forgets the runs so far. */
void results__clear(struct results *counts);
void results__free(struct results *counts);

static inline bool count__is_known(const struct count *count)
{
	return count->running.mean > 0;
}
