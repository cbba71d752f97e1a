/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * Rewrites the batches of a source for record --wall and --off-cpu: context switches, wake-ups and
 * clock samples become samples of time, and all other records are kept, in time order.
 */
#pragma once

#include "off-cpu/inspector.h"
#include "off-cpu/ring-gaps.h"

/* It starts zeroed, owns its members, and must not move. */
struct converter {
	struct source *source;
	struct time_tracker tracker;
	struct ring_gaps gaps;
	struct inspector inspector;
	struct buf held, input; /* the first has the records that came after the last drain began */
	u64 clock_offset;	/* of our time namespace */
	u64 converted_until, last_checkpoint;
	u64 next_inspection; /* by clock__now() */
	u64 skipped;	     /* the time in which records were lost */
};

/* Call it between source__open() and source__start(). */
void converter__attach(struct converter *converter, struct source *source,
		       struct off_cpu_events *events, const struct off_cpu_options *options);
/* Call it for each batch of synthesized records. */
void converter__add_synthesized(struct converter *converter);
/* The longest that a batch should be waited for. */
int converter__interval_ms(const struct converter *converter);
void converter__warn(const struct converter *converter);
void converter__free(struct converter *converter);
