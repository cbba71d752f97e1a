/* SPDX-License-Identifier: GPL-2.0-or-later */
/* The #literals of an expression: facts of the machine, and of what is counted. */
#pragma once

#include "event/target.h"

/* What one value of a metric covers at most. */
enum metric_span {
	SPAN_ALL,
	SPAN_PACKAGE,
	SPAN_CORES, /* whole cores, of one die */
	SPAN_CPU,
	SPAN_TASKS,
};

/* It starts zeroed except for its first group of members, and reads the machine on first use. */
struct literals {
	const struct target *target;
	enum metric_span span;

	size_t cpus, online, cores, dies, packages;
	bool has_whole_cores;
};

/* @core_pmu may be NULL. */
struct error *literals__get(struct literals *literals, const char *core_pmu, const char *name,
			    double *value);
/* Whether any core runs more than one CPU. */
bool literals__has_smt(struct literals *literals);
/* Whether each value covers all that runs on its cores. */
bool literals__is_core_wide(struct literals *literals);
