/* SPDX-License-Identifier: GPL-2.0-or-later */
/* The sampling options that apply to all events. 0 means that an option was not given. */
#pragma once

#include "cli/options.h"

#define FREQUENCY_MAX UINT64_MAX /* as high as the kernel allows */
#define LARGEST_STACK_COPY 65528

struct sampling {
	u64 frequency, period;
	bool callchains;
	enum {
		STACKS_BY_FRAME_POINTER,
		STACKS_BY_DWARF,
		STACKS_BY_BRANCHES
	} stacks;
	bool unwinds;	/* with STACKS_BY_DWARF: a recording gets call chains in place of the copies
			 */
	u64 stack_size; /* the bytes copied for DWARF, or the most frames by frame pointer */
	bool defers;	/* the user frames are taken when the thread leaves the kernel */
	bool may_defer; /* the samples go to a file, unchanged */
	bool cgroup_ids;
	const char *stackless; /* a glob for the events that get no stack; may be NULL */
	u64 branches;	       /* PERF_SAMPLE_BRANCH_ bits */
	bool any_branch;
	bool raw, cpus, addresses, switches, build_ids, overwrite;
	enum choice times, periods;
	bool identifiers, weights, transactions;
	bool physical_addresses, data_page_sizes, code_page_sizes;
	u64 user_registers, interrupt_registers; /* as in the attr */
	bool all_user, all_kernel;
	bool only_user_frames, only_kernel_frames;
	bool thread_counts, running_times, no_samples;
	bool namespaces, all_cgroups; /* records of each */
	bool strict_frequency, one_group, unbuffered;
	bool has_clock;
	int clock;
	u64 delay_ms;
	const char *control; /* the channel through which events are switched; may be NULL */
	const char *cgroups;
	/* From ~/.perfconfig: what -g stands for, and the bytes of a copy without a size. */
	const char *default_method;
	u64 default_dump_size;
};

#define RATE_OPTIONS(sampling)                                                         \
	OPT_GROUP(OPT_CALLBACK('F', "freq", sampling__parse_frequency, sampling, "hz", \
			       "samples a second, or 'max' (default: 4000)"),          \
		  OPT_CALLBACK('c', "count", sampling__parse_period, sampling, "n",    \
			       "one sample every n events"))

/* A setting that says how -g takes stacks. The later row wins. */
#define STACK_METHOD_SETTING(sampling, key) \
	OPT_SETTING(CALLBACK, key, sampling, .callback = sampling__parse_default_method)

/* The rest of the arguments are the callback of --call-graph, its value and its help. */
#define STACK_OPTIONS_WITH(sampling, parse, value, help)                           \
	OPT_GROUP(OPT_CALLBACK('g', NULL, sampling__enable_stacks, sampling, NULL, \
			       "take stacks too, by frame pointers"),              \
		  OPT_CALLBACK(0, "call-graph", parse, value, "method", help,      \
			       .values = VALUES("fp", "dwarf", "unwind", "lbr")),  \
		  STACK_METHOD_SETTING(sampling, "call-graph.record-mode"),        \
		  OPT_SETTING(CALLBACK, "call-graph.dump-size", sampling,          \
			      .callback = sampling__parse_dump_size))

#define STACK_OPTIONS(sampling)                                            \
	STACK_OPTIONS_WITH(sampling, sampling__parse_call_graph, sampling, \
			   "take stacks by fp[,FRAMES], dwarf[,BYTES], unwind[,BYTES] or lbr")

/* False unless it is from 1 to LARGEST_STACK_COPY. */
bool sampling__parse_stack_size(const char *text, u64 *size);
/* How much of the start of @text is a method of taking stacks, with any size. */
size_t sampling__method_length(const char *text);

/* These have the form of an option's callback, and take the struct sampling. */
struct error *sampling__parse_frequency(void *sampling, const char *text);
struct error *sampling__parse_period(void *sampling, const char *text);
struct error *sampling__parse_call_graph(void *sampling, const char *text);
struct error *sampling__enable_stacks(void *sampling, const char *text);
struct error *sampling__parse_default_method(void *sampling, const char *text);
struct error *sampling__parse_dump_size(void *sampling, const char *text);
struct error *sampling__parse_branches(void *sampling, const char *text);
struct error *sampling__parse_clock(void *sampling, const char *text);
/* The same, but it takes a mask of registers. */
struct error *sampling__parse_registers(void *mask, const char *text);
