/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * The state in which a sample's stack is built. Each thread has its own walker, which starts zeroed
 * except for its first group of members.
 */
#pragma once

#include "resolve/fibers.h"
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
	bool keeps_forks; /* more replays follow, whose forks start with the caches of these */

	bool is_walked; /* ->frames and ->end are of the current sample; the owner clears it */
	u32_vec frames, kept_frames, inlined_frames;
	enum stack_end end;
	bool lost_callees;   /* to --ignore-callees */
	bool saw_trampoline; /* a call chain had the uretprobe trampoline */
	VEC(u8) root_kinds;  /* enum root_kind, by location */
	struct fibers fibers;
	VEC(struct stack_walker) joined; /* with ->keeps_forks */
};

static inline struct locations *stack_walker__locations(const struct stack_walker *walker)
{
	return walker->unwinder.resolver->locations;
}
