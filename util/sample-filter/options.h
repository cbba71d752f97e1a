/* SPDX-License-Identifier: GPL-2.0-or-later */
/* The options that choose samples. They borrow their strings. */
#pragma once

#include "sample-filter/event-switch.h"

struct filter_options {
	/* Each text may be NULL. */
	const char *comms, *dsos, *symbols, *pids, *tids, *cpus, *socket, *times, *states;
	const char *symbol_part; /* what a function's name must contain */
	const char *focus, *ignore, *hide, *ignored_callees, *parent; /* patterns */
	u64 address_range; /* the bytes that an address in ->symbols stands for; 0 for one */
	struct switch_options switches;
	bool hides_kernel, hides_user, hides_unresolved, requires_parent;
	bool across_builds; /* a name also matches whatever has it as its stable name */
};

#define PATTERN_OPTIONS(options)                                                                  \
	OPT_GROUP(OPT_STRING(0, "focus", &(options)->focus, "regex",                              \
			     "only samples with such a function or binary on their stack"),       \
		  OPT_STRING(0, "ignore", &(options)->ignore, "regex", "only samples with none"), \
		  OPT_STRING(0, "hide", &(options)->hide, "regex",                                \
			     "leave out such frames, and count them to their callers"))

#define FILTER_OPTIONS(options, comms_letter, dsos_letter, cpu_letter)                             \
	OPT_GROUP(                                                                                 \
		OPT_STRING(comms_letter, "comms", &(options)->comms, "names",                      \
			   "only these commands"),                                                 \
		OPT_STRING(dsos_letter, "dsos", &(options)->dsos, "names", "only these binaries"), \
		OPT_STRING('S', "symbols", &(options)->symbols, "names", "only these functions"),  \
		OPT_STRING(0, "pid", &(options)->pids, "pids", "only these processes"),            \
		OPT_STRING(0, "tid", &(options)->tids, "tids", "only these threads"),              \
		OPT_STRING(cpu_letter, "cpu", &(options)->cpus, "list", "only these CPUs"),        \
		OPT_STRING(0, "state", &(options)->states, "states",                               \
			   "only running, runnable, sleeping or io time"),                         \
		OPT_STRING(0, "time", &(options)->times, "ranges",                                 \
			   "only these times, as START,STOP"),                                     \
		PATTERN_OPTIONS(options))
