/* SPDX-License-Identifier: GPL-2.0-or-later */
/* sched latency: how long each task waited for a CPU once it was ready, and what ran instead. */
#pragma once

#include "analysis/analysis.h"

struct latency_options {
	const char *sort;
	bool by_task; /* else tasks of one name share a row */
};

/* It opens and finishes the analysis, as do the other views of sched. */
struct error *sched_latency__run(struct analysis *analysis, const struct latency_options *options);
