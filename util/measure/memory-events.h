/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Chooses the events that sample loads and stores, for "mem record" and "c2c record". */
#pragma once

#include "measure/setup.h"

enum memory_operation {
	MEMORY_LOADS = 1 << 0,
	MEMORY_STORES = 1 << 1,
};

struct memory_events {
	unsigned int operations; /* 0 for both */
	u64 least_latency;
	bool has_least_latency;
	bool all_user, all_kernel;
};

#define MEMORY_EVENT_OPTIONS(events, latency_letter, user_letter, kernel_letter)            \
	OPT_GROUP(                                                                          \
		OPT_NUMBER(latency_letter, "ldlat", &(events)->least_latency, "cycles",     \
			   "sample only loads that take longer (default: 30)",              \
			   .given = &(events)->has_least_latency),                          \
		OPT_FLAG(user_letter, NULL, &(events)->all_user, "the same as --all-user"), \
		OPT_FLAG(kernel_letter, NULL, &(events)->all_kernel, "the same as --all-kernel"))

/* An option's callback, which takes the ->operations. */
struct error *memory_events__parse_operations(void *operations, const char *text);
/*
 * Puts this CPU's events in place of perf's names for them, or adds them if no event was given, and
 * turns on the fields that a memory profile needs. For "-e list" it prints those names, and returns
 * an error with status 0.
 */
struct error *memory_events__select(const struct memory_events *events,
				    struct measure_setup *setup);
