/* SPDX-License-Identifier: GPL-2.0-or-later */
/* The entries of a sample's branch stack, which has the latest branch first. */
#pragma once

#include "base/cursor.h"

#define BRANCH_ENTRY_SIZE 24
#define BRANCH_COUNTERS (1 << 19) /* since 6.8, a word for each branch follows them */

struct branch {
	u64 from, to;
	bool mispredicted, predicted; /* neither, if the CPU does not say */
	bool in_transaction, aborted;
	u16 cycles;		/* since the branch before; 0 if unknown */
	u8 type, extended_type; /* a PERF_BR_ value; with PERF_BR_EXTEND_ABI, a PERF_BR_NEW_ one */
	u8 speculation;
};

/* Takes the next entry from a copy of a sample's ->branches. Returns false at the end. */
bool branch__next(struct cursor *entries, struct branch *branch);
/* Such as "COND" or "IND_CALL", or NULL if the type was not recorded. */
const char *branch__type_name(const struct branch *branch);
