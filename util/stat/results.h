/* SPDX-License-Identifier: GPL-2.0-or-later */
/* The table of results: a row for each event and place, over one or more runs. */
#pragma once

#include "event/selection.h"
#include "stat/math.h"
#include "stat/topology.h"

/* What one counter has counted since it was opened. */
struct reading {
	const struct event *event;
	int cpu, tid; /* -1 for any */
	struct counter_reading total;
};

typedef VEC(struct reading) reading_vec;

/* What a row sums. The id is a thread's, or the first CPU's; it is 0 for AGGREGATE_ALL. */
struct place {
	enum aggregation kind;
	int id;
};

/* What was counted, and where. It borrows the selection and the target, and owns the rest. */
struct count_scope {
	const struct selection *selection;
	const struct target *target;
	enum aggregation aggregation;
	bool scale;
	const struct metric_set *metrics; /* may be NULL */

	cpu_topology topology;	     /* filled if a place needs it */
	struct hashmap thread_names; /* by tid */
	struct arena arena;
};

/* The gain of a row's counters in one run. */
struct count_sum {
	double value;
	u64 enabled, running;
};

struct count {
	const struct event *event; /* the first, of those that are merged */
	const struct event_options *options;
	struct place place;
	u32 cpus;
	/* @value leaves out the runs in which the event was enabled but never scheduled. */
	struct stats value, enabled, running;

	struct count_sum sum;
	u32 core_kinds; /* above 1 if that many counters take turns as a task moves between cores */
};

/* It starts zeroed except for ->scope, and owns the rest. */
struct results {
	const struct count_scope *scope;

	VEC(struct count) rows;
	struct stats elapsed, user, system; /* in seconds */
	struct hashmap row_by_key, counted_cpus;
	/* By reading; to be emptied when those come from new counters. */
	VEC(struct reading_state {
		struct counter_reading latest;
		size_t row;
	})
	states;
};

void count_scope__name_thread(struct count_scope *scope, int tid, const char *name);
void count_scope__free(struct count_scope *scope);

/* Adds what the counters have gained since the last time as one more run. Their order is fixed. */
void results__add_run(struct results *counts, const reading_vec *readings, u64 elapsed_ns);
/* NULL if the event has no row of its own there. */
const struct count *results__find(const struct results *counts, const struct event *event,
				  struct place place);
/* Forgets the runs so far. */
void results__clear(struct results *counts);
void results__free(struct results *counts);

static inline bool count__is_known(const struct count *count)
{
	return count->running.mean > 0;
}

static inline const char *count__name(const struct count *count)
{
	return count->options->merged_name ?: count->event->name;
}
