/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Machine code as a list of instructions. This is the only user of capstone. */
#pragma once

#include "arch/arch.h"
#include "base/arena.h"
#include "base/cursor.h"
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

struct instruction {
	u64 address;
	u64 target;    /* of a direct call or jump; else 0 */
	u64 reference; /* an address that it forms or reads without a base register; else 0 */
	const char *mnemonic, *operands;
	u8 size, flow;
	bool reads_result, writes_result; /* the register that an integer is returned in */
};

/* It starts zeroed and owns its instructions. */
struct code {
	bool skips_results; /* may be set, to save the time that ->reads_result and its twin take */
	VEC(struct instruction) all;
	bool damaged; /* some bytes did not decode, so what follows them may be misread */
	struct arena arena;
};

#define AUTO_CODE GUARD(code__free)

void code__decode(struct code *code, const struct arch *arch, struct cursor bytes, u64 address);
/* The instruction that starts at @address, or NULL. */
const struct instruction *code__at(const struct code *code, u64 address);
/* A quick look, without decoding: false means that @bytes has no direct call to @target. */
bool code__may_call(const struct arch *arch, struct cursor bytes, u64 address, u64 target);
void code__free(struct code *code);
