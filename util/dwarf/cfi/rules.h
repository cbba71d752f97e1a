/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * Call frame information (CFI): how to get a caller's registers from its callee's. A rule is read
 * from libdw once for an address, and never changes. A frame_table serves one thread at a time.
 */
#pragma once

#include "arch/arch.h"
#include "base/intern.h"
#include "dwarf/debuginfo.h"

#define FRAME_REGISTERS 33
/* As a base: the canonical frame address, which is the stack pointer before the call. */
#define FRAME_CFA FRAME_REGISTERS

/* A register plus an offset, or else an expression. */
struct frame_formula {
	u8 target, base;
	bool is_stored; /* the result is the address of the value */
	u8 operation_count;
	s32 offset;
	const void *operations;
};

struct frame_rule {
	bool is_signal;	   /* the "caller" was interrupted, and made no call */
	bool is_outermost; /* it has no caller */
	bool is_in_eh_frame;
	u8 count;
	/*
	 * Most rules of x86-64 only save registers in a frame that is found from the stack pointer
	 * or the frame pointer. Then the return address is in its last word, and the frame pointer
	 * is saved this far from the CFA, or not at all if that is 0.
	 */
	bool is_plain;
	s32 frame_pointer_offset;
	struct frame_formula cfa;
	struct frame_formula saved[]; /* registers that are not listed keep their values */
};

/* The rules of one binary. It starts zeroed, and owns those that it hands out. */
struct frame_table {
	struct Dwarf_CFI_s *eh_frame;
	bool opened;
	struct intern_table rules; /* and their expressions */
};

/* These look in .eh_frame and in .debug_frame. They return NULL if the address has no rule. */
const struct frame_rule *frame_table__find(struct frame_table *table, const struct elf_file *binary,
					   u64 address);
const struct frame_rule *frame_table__find_in_debug(struct frame_table *table,
						    struct debuginfo *info, u64 address);
/* The rule for code that has pushed @bytes since it was called, and changed nothing else. */
const struct frame_rule *frame_table__entry_rule(struct frame_table *table, const struct arch *arch,
						 u32 bytes);
/* The rule for code that keeps a frame pointer. */
const struct frame_rule *frame_table__frame_pointer_rule(struct frame_table *table,
							 const struct arch *arch);
/* The rule for Go's code that has taken @bytes of stack since it was called. */
const struct frame_rule *frame_table__go_rule(struct frame_table *table, const struct arch *arch,
					      u32 bytes, bool is_outermost);
/* The rule for a 32-bit x86 signal frame, whose sigcontext is @offset above the stack pointer. */
const struct frame_rule *frame_table__i386_signal_rule(struct frame_table *table,
						       const struct arch *arch, s32 offset);
void frame_table__free(struct frame_table *table);
