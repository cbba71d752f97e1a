/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Registers and calling conventions. Registers go by their DWARF numbers. */
#pragma once

#include "base/common.h"

struct arch_register {
	const char *name; /* as tracefs spells it, without the % */
	u16 offset;	  /* in struct pt_regs */
	u8 sample_bit;	  /* in sample_regs_user */
};

struct arch {
	u16 machine;	  /* as in an ELF header */
	const char *name; /* as uname gives it */
	const struct arch_register *registers;
	u32 register_count;
	u32 word_size; /* of a register and of a pointer, in bytes */
	u32 stack_pointer, frame_pointer, return_address, program_counter, return_value;
	u32 pushed_by_call;    /* bytes between the stack pointer at entry and the caller's */
	u64 code_address_mask; /* arm64 may keep a signature in the top of a return address */
	u8 arguments[8];
	u32 argument_count;
	bool result_address_is_argument; /* a large result takes the first argument register */
};

bool arch__is_x86(const struct arch *arch);

/* These return NULL for a machine that kperf has no tables for. */
const struct arch *arch__of_machine(u16 machine);
const struct arch *arch__of_name(const char *name);
const struct arch *arch__native(void);
