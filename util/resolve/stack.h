/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * The stack of a sample: the kernel's call chain, and what unwinding adds to it. Each thread has
 * its own walker, which starts zeroed except for its first group of members.
 */
#pragma once

#include "data/thread-state.h"
#include "resolve/hidden-frames.h"
#include "resolve/lbr.h"
#include "resolve/unwinder.h"

enum inlines {
	INLINES_UNWOUND, /* in the frames that kperf unwinds itself */
	INLINES_ALL,
	INLINES_NONE,
};

struct stack_walker {
	struct unwinder unwinder;
	enum inlines inlines;
	bool at_call_sites;	/* a caller's location is in its call, so that its line is right */
	bool classifies_chains; /* ->end is computed for frame-pointer call chains too */
	struct hidden_frames hidden;
	struct lbr_stitcher stitcher;

	bool is_walked; /* ->frames and ->end are of the current sample; the owner clears it */
	u32_vec frames, kept_frames, inlined_frames;
	enum stack_end end;
	bool lost_callees;   /* to --ignore-callees */
	bool saw_trampoline; /* a call chain had the uretprobe trampoline */
	VEC(u8) root_kinds;  /* enum root_kind, by location */
};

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
void stack_walker__free(struct stack_walker *walker);

static inline struct locations *stack_walker__locations(const struct stack_walker *walker)
{
	return walker->unwinder.resolver->locations;
}

static inline bool stack_walker__shows_inlines(const struct stack_walker *walker,
					       const struct event *event)
{
	return walker->inlines == INLINES_UNWOUND ? event__is_unwound(event) :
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
