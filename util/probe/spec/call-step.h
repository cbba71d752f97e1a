/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * A call is timed by probes that each mark one step of it. All fetch the same hidden values, which
 * tell the call apart from any other in progress: its stack frame, its goroutine, and which copy
 * of an inlined function it runs.
 */
#pragma once

enum call_step {
	STEP_NONE, /* an ordinary probe */
	STEP_ENTRY,
	STEP_RETURN,
	STEP_TAIL_CALL,	     /* the call goes on in a function whose returns are probed too */
	STEP_TAIL_ENTRY,     /* the entry of such a function, which has other callers */
	STEP_LOST_TAIL_CALL, /* the call goes on where its return cannot be probed safely */
};

#define HIDDEN_FIELD_PREFIX "__probe_"
/* The frame's address, or CFA, is the sum of the first two. */
#define FRAME_BASE_FIELD "__probe_base"
#define FRAME_OFFSET_FIELD "__probe_offset"
#define COPY_FIELD "__probe_copy"
/* Go moves stacks, so there a frame is known by its distance from the top of the stack. */
#define GOROUTINE_FIELD "__probe_goroutine"
#define STACK_TOP_FIELD "__probe_top"
/* At a return: an address in the caller, just after the call. */
#define CALLER_FIELD "__probe_caller"
/* The names of arguments that are fetched only to group calls by. */
#define GROUPING_FIELD_PREFIX "kperf_by"
