/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Says why a profile is poor: the share of samples with no symbol or a cut stack, by cause. */
#pragma once

#include "resolve/runtime.h"
#include "resolve/unwinder.h"

struct session;

/* It starts zeroed. */
struct quality {
	u64_vec samples; /* by location, not counting those that passed through; may be shorter */
	u32 latest[256]; /* the locations of those that are not counted yet */
	u32 waiting;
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

/* Counts how the session's stack in hand ended. */
void quality__note_stack(struct session *session, const struct thread *thread);
/* Prints the note, if there is anything to say. */
void quality__explain(struct session *session);
void quality__free(struct quality *quality);
