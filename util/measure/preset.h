/* SPDX-License-Identifier: GPL-2.0-or-later */
/* What a command such as "sched record" measures, in addition to what the user's options say. */
#pragma once

#include "measure/setup.h"

struct preset {
	/*
	 * Tracepoints, ending with NULL. The first of "A|B" that the kernel has is taken. A leading
	 * '?' makes one optional. May be NULL.
	 */
	const char *const *tracepoints;
	const char *kernel_needs;     /* to have those, as in "CONFIG_KVM" */
	bool all_cpus;		      /* unless another target is given */
	const char *call_graph;	      /* unless another is given; may be NULL */
	const char *output;	      /* may be NULL */
	const struct option *options; /* more rows for the command's table; may be NULL */
	/* Optional: makes further changes, such as filters. */
	struct error *(*adjust)(struct measure_setup *setup, const void *context);
	const void *context;
};

/* Call it between parsing the options and measure_setup__prepare(). */
struct error *preset__apply(const struct preset *preset, struct measure_setup *setup);
/* For a command that adds the tracepoints itself: only fails where that would. */
struct error *preset__require(const struct preset *preset, const struct measure_setup *setup);
/* Whether the running kernel has "SYSTEM:EVENT". */
bool preset__kernel_has(const char *tracepoint);
