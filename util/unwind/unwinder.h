/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * Walks a sample's copy of the user stack. The rule for each location is found once. The unwinder
 * starts zeroed but for its first two members.
 */
#pragma once

#include "data/sample.h"
#include "dwarf/frames.h"
#include "symbol/location.h"

/* No real stack copy, which is at most 64 KiB, holds more frames. */
#define UNWIND_MAX_FRAMES 8192

enum stack_end {
	STACK_WHOLE,
	STACK_COPY_TOO_SMALL,
	STACK_NO_RULE,
	STACK_NO_FRAME_POINTER,
	STACK_KERNEL_LIMIT,
	STACK_END_COUNT,
};

struct unwinder {
	struct locations *locations;
	const struct arch *arch; /* of the recorded machine; NULL if it is unknown */

	VEC(const struct frame_rule *) rules; /* by location */
	struct frame_table fallbacks;
	const struct frame_rule *linked;
};

/* Appends the user's frames. Each caller's location is inside its call instruction. */
enum stack_end unwinder__walk(struct unwinder *unwinder, struct thread *thread,
			      const struct sample *sample, u32_vec *frames);
/*
 * A chain of frame pointers skips the caller of a function that has not yet made its frame. This
 * gives that caller's return address for a sample at @location, if enough was recorded; else 0.
 */
u64 unwinder__skipped_caller(struct unwinder *unwinder, const struct sample *sample, u32 location);
void unwinder__free(struct unwinder *unwinder);
