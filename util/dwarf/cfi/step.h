/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Applies a rule of call frame information to the registers of a frame. It makes no libdw call. */
#pragma once

#include "dwarf/cfi/rules.h"

/* The registers of one frame, and the copy of the stack that they point into. */
struct frame {
	u64 values[FRAME_REGISTERS + 1];
	u64 known; /* a bit for each of them */
	struct cursor stack;
	u64 stack_start;
	u64 signature_mask; /* the bits to clear in a return address */
	u32 word_size;
	bool past_stack_dump; /* something that was needed lies past the end of the copy */
};

/* Turns @frame into its caller's. Returns false if the return address cannot be had. */
bool frame__step(struct frame *frame, const struct frame_rule *rule, const struct arch *arch);

/* How @rule restores a register; NULL if it keeps its value. */
const struct frame_formula *frame_rule__formula(const struct frame_rule *rule, u32 number);
/* Whether the frame pointer is saved right below the return address, and where from the CFA. */
bool frame_rule__find_record(const struct frame_rule *rule, const struct arch *arch, s64 *offset);

static inline bool frame__knows(const struct frame *frame, u32 number)
{
	return frame->known >> number & 1;
}
