/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * A tracefs instance that lasts for one run. If the run is killed, a guardian process removes it
 * and restores the top-level tracer; if that is killed too, the next run does.
 */
#pragma once

#include "ftrace/top-level.h"

/* It starts zeroed. */
struct ftrace_instance {
	struct tracefs root, own;
	struct top_level top;
	char *path;
	int guardian; /* its pid, or 0 */
	int channel;  /* it cleans up when this is closed */
};

/* Signals must be blocked. Tracing is off in the new instance. */
struct error *ftrace_instance__create(struct ftrace_instance *instance);
/* Its buffers must have been closed. It may be called again. */
struct error *ftrace_instance__remove(struct ftrace_instance *instance);
