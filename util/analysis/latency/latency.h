/* SPDX-License-Identifier: GPL-2.0-or-later */
/* One run of kperf latency: it times the plan's functions, and prints what it has found. */
#pragma once

#include "analysis/latency/page.h"

struct latency_options {
	enum choice bpf; /* by default it is used where it can be */
	u64 interval;	 /* 0 for one table at the end */
	u64 max_stack;
	const char *output;	   /* NULL for standard output */
	struct latency_page *page; /* if set, it gets the results, and ->output is not used */
	bool is_json, has_histograms;
};

/* The plan has been placed. */
struct error *latency__run(const struct latency_plan *plan, const struct latency_options *options);
