/* SPDX-License-Identifier: GPL-2.0-or-later */
/* ftrace:function, a tracepoint at the start of every kernel function, which has rules of its own.
 */
#pragma once

#include "event/sampling-terms.h"
#include "event/target.h"
#include "sys/tracefs.h"

#define FUNCTION_EVENT "ftrace:function"

/* @tracepoint may be NULL. */
static inline bool is_function_event(const char *tracepoint)
{
	return tracepoint && streq(tracepoint, FUNCTION_EVENT);
}

/* Checks *@filter, replaces it by one in @arena, and has @terms keep the event to where that holds.
 */
struct error *function_event__filter(const struct tracefs *tracefs, const struct target *target,
				     struct arena *arena, const char **filter,
				     struct sampling_terms *terms);
/* Takes the user's frames out of the event's own copy of the options. */
struct error *function_event__limit_stacks(struct sampling *sampling);
