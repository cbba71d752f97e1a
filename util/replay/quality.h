/* SPDX-License-Identifier: GPL-2.0-or-later */
/* The note after a report: the share of samples with no symbol or a truncated stack, by cause. */
#pragma once

#include "machine/machine.h"
#include "resolve/runtime.h"
#include "resolve/stack.h"

/* It starts zeroed, but for the first member in that of a worker. */
struct quality {
	struct quality *parent;

	u64_vec samples; /* self samples by location; may be shorter than the table */
	u32 latest[256]; /* the locations of samples that are not counted yet */
	u32 waiting;
	u64 time, stackless_time; /* of the samples that have a state */
	u64 fiber_misses;	  /* truncated stacks since the last fiber stack */
	u64 stacks[STACK_END_COUNT][RUNTIME_COUNT]; /* complete ones count under RUNTIME_C */
	/* The runtime plus one: by address space and outermost dso. */
	struct hashmap runtime_by_stack;
};

void quality__count(struct quality *quality);

static inline void quality__add_sample(struct quality *quality, const struct sample *sample,
				       u32 location)
{
	if (unlikely(event__has_states(sample->event))) {
		quality->time += sample->period;
		quality->stackless_time += sample->ip ? 0 : sample->period;
		if (!sample->ip)
			return;
	}
	quality->latest[quality->waiting++] = location;
	if (unlikely(quality->waiting == ARRAY_SIZE(quality->latest)))
		quality__count(quality);
}

/* Counts how the stack that was last walked ended. */
void quality__add_stack(struct quality *quality, struct stack_walker *stacks,
			const struct thread *thread);
/* For samples that were not added one by one. */
void quality__add_samples(struct quality *quality, u32 location, u64 count);

/*
 * A worker's quality starts each chunk from what its parent knew before the window, so the note
 * does not depend on which worker took it.
 */
void quality__start_chunk(struct quality *quality);
void quality__end_window(struct quality *quality, bool had_last_chunk);
/* Adds it to its parent, and frees it. */
void quality__join(struct quality *quality);

/* Prints the note, if there is anything to say. */
void quality__explain(struct quality *quality, const struct locations *locations,
		      const struct machine *machine);
void quality__free(struct quality *quality);
