/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * When each thread ran and waited. Pieces of one state are joined, and those of one track never
 * overlap. It starts zeroed except for its first member.
 */
#pragma once

#include "data/thread-state.h"

/* THREAD_UNKNOWN is a wait for a reason that was not recorded. Between spans nothing is known. */
struct timeline_span {
	u64 start, end;
	u32 track;
	enum thread_state state;
};

struct timeline_spans {
	size_t limit; /* or 0 to keep all */

	VEC(struct timeline_span) all; /* those of one track are in order */
	u64 shortest;		       /* to keep the limit, shorter ones were left out */
	VEC(struct track_end) ends;    /* by track */
};

/* A track's pieces must come in the order of their ends. */
void timeline_spans__add(struct timeline_spans *spans, struct timeline_span piece);
/* Adds the span that each track is in. */
void timeline_spans__finish(struct timeline_spans *spans);
void timeline_spans__free(struct timeline_spans *spans);
