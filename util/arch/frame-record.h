/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * An arm64 function stores x29 and the link register as a frame record, and links it into the chain
 * by pointing x29 at it. gcc's CFI does not say when that is, and clang's before version 15 is
 * right only between the prologue and the first epilogue. This tells it from the instructions.
 */
#pragma once

#include "base/cursor.h"

enum frame_record {
	FRAME_RECORD_UNKNOWN,
	/* In these two, x29 is the caller's and the link register holds the return address. */
	FRAME_RECORD_ABSENT,
	FRAME_RECORD_STORED,
	FRAME_RECORD_LINKED,
};

/* The state before the instruction at @offset in @code runs. */
enum frame_record frame_record__state(struct cursor code, u64 offset);
