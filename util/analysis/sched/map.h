/* SPDX-License-Identifier: GPL-2.0-or-later */
/* sched map: a line for each context switch, with a column for each CPU that says what runs there.
 */
#pragma once

#include "analysis/analysis.h"

struct sched_map_options {
	bool compact, fuzzy_names;
	const char *coloured_cpus, *coloured_pids, *task_names; /* lists, or NULL */
};

/* The analysis's filter chooses the CPUs. */
struct error *sched_map__run(struct analysis *analysis, const struct sched_map_options *options);
