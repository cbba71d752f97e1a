/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * A frame-pointer call chain skips the caller of each function that has no frame, or none yet. This
 * recovers those callers from the sample's user stack dump or link register.
 */
#pragma once

#include "resolve/unwinder.h"

#define UNWIND_MAX_SKIPPED 16

struct skipped_callers {
	u64 addresses[UNWIND_MAX_SKIPPED]; /* return addresses, innermost first */
	size_t count;
	bool is_incomplete; /* there are more, which were not recorded */
	u64 searched;	    /* bytes of the stack dump that belong to inner frames */
};

enum frame_pointer_use {
	FRAME_POINTER_UNKNOWN,
	FRAME_POINTER_KEPT, /* as far as is known */
	FRAME_POINTER_OMITTED,
};

enum frame_pointer_use skipped_callers__look_up_frame_pointer(struct unwinder *unwinder,
							      u32 location, bool is_return);

/*
 * Whether the function is known to have no frame there. @is_return says that it is a return
 * address.
 */
static inline bool skipped_callers__is_frameless(struct unwinder *unwinder, u32 location,
						 bool is_return)
{
	size_t slot = 2ULL * location + is_return;

	if (unlikely(slot >= unwinder->frame_pointer_uses.len))
		vec__resize(&unwinder->frame_pointer_uses, slot + 1);
	if (unlikely(!unwinder->frame_pointer_uses.items[slot]))
		unwinder->frame_pointer_uses.items[slot] =
			skipped_callers__look_up_frame_pointer(unwinder, location, is_return);
	return unwinder->frame_pointer_uses.items[slot] == FRAME_POINTER_OMITTED;
}

/*
 * Both take a function's address in the chain and the next one, or 0, and find what lies between.
 * The first is for the running function, and starts @skipped. The second is for each frameless
 * caller in turn; @follows_vdso says that only the vdso's frames are below it.
 */
void skipped_callers__find_first(struct skipped_callers *skipped, struct unwinder *unwinder,
				 const struct sample *sample, u64 address, u64 next);
void skipped_callers__find_later(struct skipped_callers *skipped, struct unwinder *unwinder,
				 const struct sample *sample, u64 address, u64 next,
				 bool follows_vdso);
/*
 * For the running function on arm64, at @location. A @link_register of 0 stands for one that could
 * not be read.
 */
void skipped_callers__find_in_link_register(struct skipped_callers *skipped,
					    struct unwinder *unwinder, u32 location,
					    u64 link_register);
