/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * Sets a tracer up in a private instance, and switches it on and off. Where the kernel has no
 * function_graph in an instance, the top-level tracer takes the functions, and the instance only
 * the events. It starts zeroed but for ->options, and must not move.
 */
#pragma once

#include "ftrace/instance.h"
#include "ftrace/options.h"
#include "ftrace/records.h"

struct ftrace_tracer {
	const struct ftrace_options *options;

	struct ftrace_instance instance;
	const struct tracefs
		*functions; /* the directory that traces them; NULL until it is chosen */
	struct ftrace_formats formats;
	struct ftrace_buffers buffers;
};

/* Does all that does not depend on the tasks. The instance must have been created. */
struct error *ftrace_tracer__prepare(struct ftrace_tracer *tracer);
/* Once the target is resolved. Nothing is recorded yet. */
struct error *ftrace_tracer__attach(struct ftrace_tracer *tracer);
struct error *ftrace_tracer__switch(const struct ftrace_tracer *tracer, bool on);
/* While it is on: fails if someone has changed a setting that affects it. */
struct error *ftrace_tracer__check(const struct ftrace_tracer *tracer);
u64 ftrace_tracer__lost(const struct ftrace_tracer *tracer);
/* Leaves tracefs as it was. It may be called again. */
struct error *ftrace_tracer__remove(struct ftrace_tracer *tracer);
