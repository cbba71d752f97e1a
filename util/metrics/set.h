/* SPDX-License-Identifier: GPL-2.0-or-later */
/* The metrics that stat is asked for, and the events that it counts for them. */
#pragma once

#include "metrics/built-in.h"
#include "metrics/formula.h"

#define TOPDOWN_DEFAULT UINT64_MAX

struct metric_options {
	string_vec lists; /* of metrics and groups */
	bool topdown, transactions, smi;
	u64 topdown_level; /* 0 for all, or TOPDOWN_DEFAULT */
	bool no_group, no_merge, no_threshold;
	enum metric_span span;
};

#define METRIC_OPTIONS(options)                                                       \
	OPT_GROUP(OPT_LIST('M', "metrics", &(options)->lists, "names",                \
			   "show these metrics or groups of the CPU maker's tables"), \
		  OPT_FLAG(0, "topdown", &(options)->topdown,                         \
			   "show what became of the pipeline's slots"),               \
		  OPT_NUMBER(0, "td-level", &(options)->topdown_level, "n",           \
			     "show that many levels of it (default: 1; 0 for all)"),  \
		  OPT_FLAG('T', "transaction", &(options)->transactions,              \
			   "show the cycles in TSX transactions"),                    \
		  OPT_FLAG(0, "smi-cost", &(options)->smi,                            \
			   "show the cycles in system management interrupts"),        \
		  OPT_FLAG(0, "metric-no-group", &(options)->no_group,                \
			   "do not count a metric's events as a group"),              \
		  OPT_FLAG(0, "metric-no-merge", &(options)->no_merge,                \
			   "do not share counters between metrics"),                  \
		  OPT_FLAG(0, "metric-no-threshold", &(options)->no_threshold,        \
			   "do not mark the metrics that pass their threshold"))

/* A formula, and for each of its inputs the index of the first event that counts it. */
struct counted_formula {
	struct formula formula;
	u32_vec events;
};

struct chosen_metric {
	const struct vendor_metric *definition;
	struct counted_formula value;
	struct counted_formula threshold; /* it has no steps unless all its events are counted */
	double scale;			  /* of its value */
	const char *unit;		  /* may be "" */
	u32 event;			  /* the one beside whose count it is shown */
};

/* It starts zeroed, and borrows the selection and the target. */
struct metric_set {
	VEC(struct chosen_metric) all;
	u32 first_event; /* this one and those after it were added for the metrics */
	u32 event_count; /* of the selection, which is then repeated for each cgroup */

	struct formula_context context;
	struct arena arena;
};

static inline bool metric_options__any(const struct metric_options *options)
{
	return options->lists.len || options->topdown || options->transactions || options->smi;
}

struct error *metric_options__check(const struct metric_options *options);

/* Fills ->all. A metric of a group that this machine cannot count is left out, with a warning. */
struct error *metric_set__choose(struct metric_set *set, struct selection *selection,
				 const struct target *target, const struct metric_options *options);
void metric_set__free(struct metric_set *set);
