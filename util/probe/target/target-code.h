/* SPDX-License-Identifier: GPL-2.0-or-later */
/* The machine code of a target's functions. It starts zeroed except for the target. */
#pragma once

#include "arch/code.h"
#include "base/hashmap.h"
#include "dwarf/cfi/rules.h"
#include "elf/relocations.h"
#include "probe/target/target.h"

struct target_code {
	struct probe_target *target;
	struct frame_table frames;
	struct hashmap relocations; /* a relocation_vec for each section that was needed */
	struct hashmap returns;	    /* by function: whether it can return, plus one */
};

struct function_bounds {
	u64 start, size;
	const struct raw_symbol *symbol; /* NULL in a stripped file */
};

/* By the symbols, or else by .eh_frame. Returns false if neither covers the address. */
bool target_code__function_at(const struct probe_target *target, u64 address,
			      struct function_bounds *bounds);
bool target_code__is_executable(const struct probe_target *target, u64 address);
/*
 * Appends the instructions of a function. A call through the PLT, the GOT or a module's relocation
 * gets its ->target or its ->import. Returns false if the code is not available.
 */
bool target_code__decode(struct target_code *code, const struct function_bounds *function,
			 struct code *out);
/* The same for the function that holds @address. */
bool target_code__decode_at(struct target_code *code, u64 address, struct code *out);

/* The address that is stored at @address once the file is loaded; 0 if there is none. */
u64 target_code__read_address(struct target_code *code, u64 address);
/* The name of what a call or a jump leads to, or NULL. */
const char *target_code__callee(const struct target_code *code, const struct instruction *call);
/* As library_function__find(), for a function in the file itself, which may only share the name. */
unsigned int target_code__local_behaviour(const struct target_code *code, const char *name);
unsigned int target_code__call_behaviour(const struct target_code *code,
					 const struct instruction *call);
bool target_code__is_c_library(const struct probe_target *target);
bool target_code__call_returns(struct target_code *code, const struct instruction *call);

/* The CFI rule at @address, or NULL. */
const struct frame_rule *target_code__frame(struct target_code *code, u64 address);
/* Whether the function is known to have something on the stack at @address. */
bool target_code__has_frame(struct target_code *code, u64 address);
void target_code__free(struct target_code *code);
