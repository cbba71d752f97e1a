/* SPDX-License-Identifier: GPL-2.0-or-later */
/* One decoded instruction. Its strings belong to the struct code that holds it. */
#pragma once

#include "base/vec.h"

enum flow {
	FLOW_NEXT,
	FLOW_CALL,
	FLOW_BRANCH, /* to the target or to the next */
	FLOW_JUMP,
	FLOW_RETURN,
	FLOW_TRAP,
	FLOW_UNKNOWN, /* bytes that do not decode */
};

#define NO_REGISTER 0xff

/* What an instruction does besides its flow. Registers go by their DWARF numbers. */
struct effects {
	u64 read, written; /* a bit for each register */
	bool has_memory_operand, stores;
	u8 base, scale; /* of that operand: a register or NO_REGISTER, and 0 without an index */
	s64 offset;
	bool is_padding;
	bool is_packed;		/* it computes on several values at once */
	bool switches_stack;	/* it loads the stack pointer with an unrelated value */
	bool unsafe_for_uprobe; /* the kernel would ignore a uprobe on it, or run it wrongly */
};

struct instruction {
	u64 address;
	u64 target;    /* of a direct call or jump; else 0 */
	u64 reference; /* an address that it forms or reads without a base register; else 0 */
	const char *mnemonic, *operands;
	u8 size, flow;
	struct effects effects;
	const char
		*import; /* the target's name, once a caller has found it to be in another file */
};

typedef VEC(struct instruction) decoded_vec;
