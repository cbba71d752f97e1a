/* SPDX-License-Identifier: GPL-2.0-or-later */
/* What an x86 function's prologue stores in its frame, and where each value comes from. */
#pragma once

#include "arch/code.h"
#include "arch/place.h"

struct store {
	u64 address;	     /* of the first instruction that writes there; 0 if none was seen */
	bool follows_branch; /* so a call may not get that far */
	bool has_source;     /* it stores what the caller passed */
	struct place source; /* where that is at the entry */

	bool is_caller_memory; /* it is an argument on the stack, or is passed by its address */
	struct place on_entry; /* then, where it is at the entry */
};

/*
 * Follows @code from its start, past conditional branches, to find what first fills @size bytes of
 * memory. @home is where those are when the instruction at @address is reached.
 */
struct store stores__find(const struct arch *arch, const struct code *code, u64 address,
			  const struct place *home, u64 size);
/*
 * Turns a place at the start of @code, which has no branch, into one at its end that has the same
 * value and takes as few loads as can be. Returns false if the value may be gone or changed.
 */
bool stores__forward(const struct arch *arch, const struct code *code, struct place *place);
