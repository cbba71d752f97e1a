/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * Walks a sample's copy of the user stack, in the resolver's snapshot. The rule for each location
 * is found once. Each thread has its own unwinder, which starts zeroed but for its first two
 * members.
 */
#pragma once

#include "data/sample.h"
#include "dwarf/cfi/rules.h"
#include "dwarf/cfi/step.h"
#include "resolve/resolver.h"
#include "resolve/uretprobe-returns.h"

/* No real stack copy, which is at most 64 KiB, holds more frames. */
#define UNWIND_MAX_FRAMES 8192
/* The trampoline of uretprobes is at the start of a page. */
#define TRAMPOLINE_ALIGNMENT 4096

enum stack_end {
	STACK_WHOLE,
	STACK_COPY_TOO_SMALL,
	STACK_UNTOUCHED_PAGE,
	STACK_NO_RULE,
	STACK_NO_FRAME_POINTER,
	STACK_CUT_BY_LIBC,
	STACK_KERNEL_LIMIT,
	STACK_RETURN_PROBE,
	STACK_END_COUNT,
};

struct unwinder {
	struct resolver *resolver;
	const struct arch *arch; /* of the recorded machine; NULL if it is unknown */

	VEC(const struct frame_rule *) rules; /* by location */
	VEC(u8) framings;		      /* by location and use; see skipped-callers.h */
	struct frame_table fallbacks;
	const struct frame_rule *linked[2]; /* by frame pointer, in 64 and in 32 bits */
	const struct frame_rule *python;    /* of its trampolines, while they call */
	struct returns returns;
};

/* The rule at a location, or NULL if there is only the frame pointer to go by. */
const struct frame_rule *unwinder__rule(struct unwinder *unwinder, u32 location);
/* The machine of a location that has a rule; NULL if it is in generated code. */
const struct arch *unwinder__arch(const struct unwinder *unwinder, u32 location);
void unwinder__read_registers(const struct arch *arch, const struct sample *sample,
			      struct frame *frame);
/* Appends the user's frames. Each caller's location is inside its call instruction. */
enum stack_end unwinder__walk(struct unwinder *unwinder, const struct sample *sample,
			      u32_vec *frames);
/* Whether it is in the kernel's page for uprobes, where a return probe makes a function return. */
static inline bool unwinder__is_trampoline(const struct unwinder *unwinder, u32 location)
{
	const char *path = locations__dso(unwinder->resolver->locations, location)->key.path;

	return unlikely(*path == '[') && starts_with(path, "[uprobes");
}

/* For when locations have got new ids. */
void unwinder__clear_caches(struct unwinder *unwinder);
void unwinder__free(struct unwinder *unwinder);
