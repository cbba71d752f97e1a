/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Says why a profile is poor: the share of samples with no symbol or a cut stack, by cause. */
#pragma once

#include "machine/machine.h"
#include "resolve/fibers.h"
#include "resolve/runtime.h"
#include "resolve/stack.h"

/* It starts zeroed. */
struct quality {
	u64_vec samples; /* by location, not counting those that passed through; may be shorter */
	u32 latest[256]; /* the locations of those that are not counted yet */
	u32 waiting;
	struct fibers fibers;
	u64 fiber_misses; /* cut stacks since the last that was a fiber's */
	u64 stacks[STACK_END_COUNT][RUNTIME_COUNT]; /* the whole ones count as C's */
	struct hashmap of_binaries,
		of_cuts; /* the runtime plus one; by dso, and by space and dso */
};

void quality__count(struct quality *quality);

static inline void quality__note(struct quality *quality, u32 location)
{
	quality->latest[quality->waiting++] = location;
	if (unlikely(quality->waiting == ARRAY_SIZE(quality->latest)))
		quality__count(quality);
}

/* Counts how the stack that was last walked ended. */
void quality__note_stack(struct quality *quality, struct stack_walker *stacks,
			 const struct thread *thread);
/* Prints the note, if there is anything to say. */
void quality__explain(struct quality *quality, const struct locations *locations,
		      const struct machine *machine);
void quality__free(struct quality *quality);
