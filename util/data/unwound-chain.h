/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * The call chains of record --call-graph unwind. The address of each user frame is the one to look
 * up, which for a caller lies inside its call instruction.
 */
#pragma once

#include "base/cursor.h"
#include "data/event.h"

/* The sample_stack_user of their attr. That of a real stack dump is a multiple of 8. */
#define UNWOUND_CHAINS_MARK 1

/* How the unwinding ended is in bits of the sample's misc that the kernel does not use. */
#define CHAIN_END_SHIFT 8
#define CHAIN_END_MASK (7 << CHAIN_END_SHIFT)

enum chain_end {
	CHAIN_WHOLE,
	CHAIN_COPY_TOO_SMALL,
	CHAIN_UNTOUCHED_PAGE,
	CHAIN_NO_RULE,
	CHAIN_RETURN_PROBE,
	CHAIN_END_COUNT,
};

static inline bool event__has_unwound_chains(const struct event *event)
{
	return event->attr.sample_stack_user == UNWOUND_CHAINS_MARK;
}

static inline enum chain_end chain_end__of_misc(u16 misc)
{
	unsigned int end = (misc & CHAIN_END_MASK) >> CHAIN_END_SHIFT;

	return end < CHAIN_END_COUNT ? end : CHAIN_NO_RULE;
}

/* Returns what stands before PERF_CONTEXT_USER, and leaves the user frames in @chain. */
static inline struct cursor chain__take_kernel_part(struct cursor *chain)
{
	struct cursor whole = *chain;
	size_t size = 0;

	while (chain->left && cursor__u64(chain) != (u64)PERF_CONTEXT_USER)
		size += sizeof(u64);
	return cursor__slice(whole, 0, size);
}
