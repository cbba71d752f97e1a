/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Stacks that a program made for itself: fibers, coroutines and goroutines. They start at no main.
 */
#pragma once

#include "resolve/unwinder.h"

/* What a frame's location is the place of. */
enum frame_use {
	FRAME_RUNNING,
	FRAME_AT_RETURN,
	FRAME_IN_CALL, /* the byte before the return address */
	FRAME_USE_COUNT,
};

/* It starts zeroed. */
struct fibers {
	VEC(u8) roles; /* by location and use */
};

/*
 * Whether the user's frames, innermost first, reach the start of such a stack. @is_chain says that
 * frame pointers led to them.
 */
bool fibers__reach_start(struct fibers *fibers, struct unwinder *unwinder, const u32 *frames,
			 size_t depth, enum frame_use callers, bool is_chain);
