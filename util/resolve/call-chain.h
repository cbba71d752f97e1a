/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Puts right the user part of the kernel's frame-pointer call chain, in a walker's frames. */
#pragma once

#include "resolve/stack-walker.h"

/* kernel.perf_event_max_stack, unless it has been changed. */
#define DEFAULT_MAX_STACK 127U

/* @first_user is the index of the first frame in user space. */
void call_chain__repair(struct stack_walker *walker, const struct sample *sample,
			size_t first_user);

static inline const struct dso *call_chain__dso_at(const struct stack_walker *walker, size_t at)
{
	return locations__dso(stack_walker__locations(walker), walker->frames.items[at]);
}

static inline u32 call_chain__max_frames(const struct sample *sample)
{
	/* Neither limit applies to a deferred chain. */
	if (sample->event->attr.defer_callchain)
		return UINT32_MAX;
	return sample->event->attr.sample_max_stack ?: DEFAULT_MAX_STACK;
}

/* No call precedes the uretprobe trampoline, and the byte before it is in another mapping. */
static inline u32 call_chain__locate_caller(struct stack_walker *walker, u64 address)
{
	if (unlikely(address % TRAMPOLINE_ALIGNMENT == 0)) {
		u32 exact = resolver__locate_user(walker->unwinder.resolver, address);

		walker->saw_trampoline |= unwinder__is_trampoline(&walker->unwinder, exact);
		if (unwinder__is_trampoline(&walker->unwinder, exact))
			return exact;
	}
	return resolver__locate_user(walker->unwinder.resolver, address - walker->at_call_sites);
}
