/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Recognizes the base of a fiber, coroutine or goroutine stack, which does not reach main(). */
#pragma once

#include "resolve/unwinder.h"

/* What the address of a frame is. */
enum frame_use {
	FRAME_RUNNING,
	FRAME_AT_RETURN,
	FRAME_IN_CALL, /* the byte before the return address */
	FRAME_USE_COUNT,
};

/* It starts zeroed. */
struct fibers {
	VEC(u8) kinds; /* by location and use */
};

/*
 * Whether the user frames, innermost first, reach the base of such a stack. @is_chain says that
 * they come from a frame-pointer call chain.
 */
bool fibers__reach_start(struct fibers *fibers, struct unwinder *unwinder, const u32 *frames,
			 size_t depth, enum frame_use callers, bool is_chain);
