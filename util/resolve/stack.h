/* SPDX-License-Identifier: GPL-2.0-or-later */
/* The stack of a sample: the kernel's call chain, and what unwinding adds to it. */
#pragma once

#include "data/thread-state.h"
#include "data/unwound-chain.h"
#include "resolve/stack-walker.h"

/*
 * The locations of a sample's stack, innermost first, without those that the filter leaves out.
 * They hold until the next sample.
 */
const u32_vec *stack_walker__frames(struct stack_walker *walker, const struct sample *sample);
/* The same for @frames of an event's stack, with what is inlined in them before each. */
const u32_vec *stack_walker__with_inlines(struct stack_walker *walker, const struct event *event,
					  const u32 *frames, size_t depth);
/* The stack as it is shown: with inlined frames where they are wanted. */
const u32_vec *stack_walker__shown_frames(struct stack_walker *walker, const struct sample *sample);
/* The same before the filter. It holds until the next call of any of these. */
const u32_vec *stack_walker__all_frames(struct stack_walker *walker, const struct sample *sample);
/* Replaces a sample's @location if the filter leaves it out. Returns false if no frame is left. */
bool stack_walker__move_to_kept_frame(struct stack_walker *walker, const struct sample *sample,
				      u32 *location);
/* Call it when locations have been renumbered. */
void stack_walker__clear_caches(struct stack_walker *walker);
/* Makes a walker with the same settings, for another thread. It does not stitch LBR stacks. */
void stack_walker__fork(struct stack_walker *fork, struct stack_walker *walker,
			struct resolver *resolver);
/* Takes over what the fork's patterns have matched, and frees it. */
void stack_walker__join(struct stack_walker *walker, struct stack_walker *fork);
void stack_walker__free(struct stack_walker *walker);

static inline bool stack_walker__shows_inlines(const struct stack_walker *walker,
					       const struct event *event)
{
	return walker->inlines == INLINES_UNWOUND ?
		       event__is_unwound(event) || event__has_unwound_chains(event) :
		       walker->inlines == INLINES_ALL;
}

static inline bool event__has_stack(const struct event *event)
{
	return event__has(event, PERF_SAMPLE_CALLCHAIN) || event__is_unwound(event) ||
	       event__has_raw_waits(event) || event__has_lbr_stack(event);
}

static inline bool event_list__has_stacks(const struct event_list *events)
{
	vec__for_each(event, &events->all)
		if (event__has_stack(*event))
			return true;
	return false;
}
