/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * kperf latency --format html. The page's data holds what --format json prints, and its code is in
 * export/page/latency/. It starts zeroed except for its first group of members.
 */
#pragma once

#include <time.h>

#include "analysis/latency/plan.h"
#include "analysis/latency/slowest.h"

struct latency_page {
	const struct latency_plan *plan;
	const char *const *command_line;
	size_t workload_length; /* in words, at its end */

	/* The run fills these in. */
	struct slowest_calls slowest;
	char *results; /* the JSON of its one interval; NULL unless it came to its end */

	const char *output;
	time_t started;
	struct buf notes;
};

#define AUTO_LATENCY_PAGE GUARD(latency_page__free)

/* Refuses an @output that cannot be written; NULL is stdout. Later warnings become notes. */
struct error *latency_page__begin(struct latency_page *page, const char *output);
/* Writes the page if there are results. Returns the run's @outcome, unless that fails. */
struct error *latency_page__finish(struct latency_page *page, struct error *outcome);
void latency_page__free(struct latency_page *page);
