/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * Walks a sample's copy of the user stack. The rule for each location is found once. The unwinder
 * starts zeroed but for its first two members.
 */
#pragma once

#include "data/sample.h"
#include "dwarf/frames.h"
#include "symbol/location.h"
#include "unwind/returns.h"

/* No real stack copy, which is at most 64 KiB, holds more frames. */
#define UNWIND_MAX_FRAMES 8192
#define UNWIND_MAX_SKIPPED 16
/* The trampoline of uretprobes is at the start of a page. */
#define TRAMPOLINE_ALIGNMENT 4096

enum stack_end {
	STACK_WHOLE,
	STACK_COPY_TOO_SMALL,
	STACK_NO_RULE,
	STACK_NO_FRAME_POINTER,
	STACK_KERNEL_LIMIT,
	STACK_RETURN_PROBE,
	STACK_END_COUNT,
};

struct unwinder {
	struct locations *locations;
	const struct arch *arch; /* of the recorded machine; NULL if it is unknown */

	VEC(const struct frame_rule *) rules; /* by location */
	struct frame_table fallbacks;
	const struct frame_rule *linked[2]; /* by frame pointer, in 64 and in 32 bits */
	struct returns returns;
};

/* The rule at a location, or NULL if there is only the frame pointer to go by. */
const struct frame_rule *unwinder__rule(struct unwinder *unwinder, u32 location);
/* Appends the user's frames. Each caller's location is inside its call instruction. */
enum stack_end unwinder__walk(struct unwinder *unwinder, struct thread *thread,
			      const struct sample *sample, u32_vec *frames);
/*
 * A chain of frame pointers skips the caller of each function that has no frame, or none yet. This
 * gives their return addresses for a sample at @location, as far as they were recorded, and how
 * many those are. They may go on into the chain.
 */
size_t unwinder__skipped_callers(struct unwinder *unwinder, struct thread *thread,
				 const struct sample *sample, u32 location, u64 *addresses);
/* Whether it is in the kernel's page for uprobes, where a return probe makes a function return. */
static inline bool unwinder__is_trampoline(const struct unwinder *unwinder, u32 location)
{
	const char *path = unwinder->locations->all.items[location].dso->key.path;

	return unlikely(*path == '[') && starts_with(path, "[uprobes");
}

void unwinder__free(struct unwinder *unwinder);
