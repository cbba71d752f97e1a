/* SPDX-License-Identifier: GPL-2.0-or-later */
/* BPF instructions that do what a fetch in the syntax of tracefs does. */
#pragma once

#include "arch/arch.h"
#include "bpf/emit.h"
#include "elf/kallsyms.h"
#include "probe/definition/definition.h"

#define VALUE BPF_REG_3 /* which is also where the reading helpers take their address */
#define CONTEXT BPF_REG_6
#define ERROR BPF_REG_7
#define SCRATCH_SLOT (-8)

struct assembler {
	const struct probe_def *def;
	const struct arch *arch; /* its word is the size of a pointer */
	instruction_vec *code;
	bool may_sleep;	 /* so a read waits for a page that is not in memory */
	bool is_in_task; /* the last fetch started from $current, so it reads kernel memory */
	struct kallsyms kallsyms; /* read for a kprobe's global; the caller frees it */
};

/* The size and the bits of a value, from the type after the colon. */
struct value_layout {
	u32 size; /* 0 for a string or an array, of which the address is taken */
	u32 bit_offset, bit_size;
	bool is_signed;
};

struct value_layout value_layout__of(const char *type);

static inline bool value_layout__is_valid(struct value_layout layout)
{
	return layout.size <= 8 && layout.bit_size && layout.bit_size <= 64 &&
	       layout.bit_offset <= 64 - layout.bit_size;
}

/* Leaves a fetch's value in VALUE. If it ends in a load from memory, that is of @size bytes. */
struct error *assembler__evaluate(struct assembler *assembler, const char *fetch, u32 size);
/* The helper that copies bytes from where the last fetch has led. */
s32 assembler__reading_helper(const struct assembler *assembler, bool in_user_space);
/* The size of a pointer there. */
u32 assembler__word_size(const struct assembler *assembler);
/* These change VALUE. */
void assembler__load_register(struct assembler *assembler, u32 number);
void assembler__add_constant(struct assembler *assembler, u64 value);
void assembler__take_bits(struct assembler *assembler, struct value_layout layout);
/* Replaces the address in VALUE by the @size bytes there, or by 0 with the failure in ERROR. */
void assembler__read_memory(struct assembler *assembler, u32 size, bool in_user_space);
