/* SPDX-License-Identifier: GPL-2.0-or-later */
/* The sampling options that apply to all events. 0 means that an option was not given. */
#pragma once

#include "cli/options.h"

#define FREQUENCY_MAX UINT64_MAX /* as high as the kernel allows */

struct sampling {
	u64 frequency, period;
	bool callchains;
	enum {
		STACKS_BY_FRAME_POINTER,
		STACKS_BY_DWARF,
		STACKS_BY_BRANCHES
	} stacks;
	u64 stack_size; /* the bytes copied for DWARF, or the most frames by frame pointer */
	u64 branches;	/* PERF_SAMPLE_BRANCH_ bits */
	bool any_branch;
	bool raw, cpus, addresses, switches, build_ids, overwrite;
	bool has_clock;
	int clock;
	u64 delay_ms;
	const char *cgroups;
};

#define RATE_OPTIONS(sampling)                                                    \
	OPT_CALLBACK('F', "freq", sampling__parse_frequency, sampling, "hz",      \
		     "samples a second, or 'max' (default: 4000)"),               \
		OPT_CALLBACK('c', "count", sampling__parse_period, sampling, "n", \
			     "one sample every n events")

#define STACK_OPTIONS(sampling)                                                               \
	OPT_FLAG('g', NULL, &(sampling)->callchains, "take stacks too, by frame pointers"),   \
		OPT_CALLBACK(0, "call-graph", sampling__parse_call_graph, sampling, "method", \
			     "take stacks by fp[,FRAMES], dwarf[,BYTES] or lbr")

/* These have the form of an option's callback, and take the struct sampling. */
struct error *sampling__parse_frequency(void *sampling, const char *text);
struct error *sampling__parse_period(void *sampling, const char *text);
struct error *sampling__parse_call_graph(void *sampling, const char *text);
struct error *sampling__parse_branches(void *sampling, const char *text);
struct error *sampling__parse_clock(void *sampling, const char *text);
