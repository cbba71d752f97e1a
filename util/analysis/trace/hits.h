/* SPDX-License-Identifier: GPL-2.0-or-later */
/* A tracer's handlers of all but system calls: probes, tracepoints, page faults and CPU time. */
#pragma once

#include "analysis/trace/tracer.h"

#define RUN_TIME_FIELDS                                                       \
	{ "pid", .type = NUMBER_FIELD }, { "runtime", .type = NUMBER_FIELD }, \
		{ "common_pid", .type = NUMBER_FIELD },

/* The @state of each is the tracer. */
struct error *tracer__on_hit(void *state, const struct hit *hit);
struct error *tracer__on_run_time(void *state, const struct hit *hit);
