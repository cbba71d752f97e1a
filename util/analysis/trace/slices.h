/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * What would be the lines of a trace, as slices for a viewer. It starts zeroed except for its first
 * group of members.
 */
#pragma once

#include "analysis/trace/task.h"
#include "replay/consumer.h"
#include "replay/session.h"
#include "tracks/tracks.h"

struct trace_slices {
	struct session *session;
	u64 max_stack;

	struct tracks tracks;
	struct buf scratch;
};

/* The call is known to have lasted until @end. @exit has its stack, and may be NULL. */
void trace_slices__add_call(struct trace_slices *slices, const struct traced_task *task, u64 end,
			    const struct hit *exit);
/* @fields is the text of what it recorded. */
void trace_slices__add_hit(struct trace_slices *slices, const struct hit *hit, const char *name,
			   const char *fields);
void trace_slices__free(struct trace_slices *slices);
