/* SPDX-License-Identifier: GPL-2.0-or-later */
/* The events that metrics name, as -e would spell them. The set owns them. */
#pragma once

#include "event/selection.h"

struct metric_input {
	const char *text;
	const char *problem;   /* why this machine does not have it, or NULL */
	const char *core_pmu;  /* NULL unless one PMU counts it, which is a core's */
	const char *only_cpus; /* those of its metric's kind of core, for the TSC; may be NULL */
	size_t copies;	       /* the PMUs that count it */
	enum tool_event tool;
	bool is_uncore;
	bool needs_slots; /* it is Intel's slots, or exists only in a group which that leads */
};

/* It starts zeroed except for ->selection, to which it adds nothing. */
struct metric_inputs {
	struct selection *selection;

	VEC(struct metric_input *) all;
	string_vec cores;
	struct arena arena;
};

/* @core_pmu is the kind of core of the metric, or NULL. An event always gives the same pointer. */
const struct metric_input *metric_inputs__find(struct metric_inputs *inputs, const char *core_pmu,
					       const char *name);
void metric_inputs__free(struct metric_inputs *inputs);
