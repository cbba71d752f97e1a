/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * A chain of frame pointers skips the caller of each function that has no frame, or none yet. This
 * finds those callers in what a sample has of the stack or of the link register.
 */
#pragma once

#include "resolve/unwinder.h"

#define UNWIND_MAX_SKIPPED 16

struct skipped {
	u64 addresses[UNWIND_MAX_SKIPPED]; /* of returns, innermost first */
	size_t count;
	bool is_short; /* there are more, which were not recorded */
	u64 searched;  /* bytes of the copy that belong to inner frames */
};

enum framing {
	FRAMING_UNKNOWN,
	FRAMING_LINKED, /* as far as is known */
	FRAMING_NONE,
};

enum framing skipped__look_up_framing(struct unwinder *unwinder, u32 location, bool is_return);

/* Whether the function is known to have no frame there. @is_return says that a call comes before.
 */
static inline bool skipped__is_frameless(struct unwinder *unwinder, u32 location, bool is_return)
{
	size_t slot = 2ULL * location + is_return;

	if (unlikely(slot >= unwinder->framings.len))
		vec__resize(&unwinder->framings, slot + 1);
	if (unlikely(!unwinder->framings.items[slot]))
		unwinder->framings.items[slot] =
			skipped__look_up_framing(unwinder, location, is_return);
	return unwinder->framings.items[slot] == FRAMING_NONE;
}

/*
 * Both take a function's address in the chain and the next one, or 0, and find what lies between.
 * The first is for the running function, and starts @skipped. The second is for each frameless
 * caller in turn; @follows_vdso says that only the vdso's frames are below it.
 */
void skipped__find_first(struct skipped *skipped, struct unwinder *unwinder,
			 const struct sample *sample, u64 address, u64 next);
void skipped__find_later(struct skipped *skipped, struct unwinder *unwinder,
			 const struct sample *sample, u64 address, u64 next, bool follows_vdso);
