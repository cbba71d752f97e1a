/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Turns the JIT_CODE_DEBUG_INFO record of one function into DWARF. */
#pragma once

#include "base/buf.h"
#include "base/cursor.h"
#include "base/vec.h"

struct jit_line {
	u64 offset; /* in the code */
	u32 number;
	const char *file;
};

typedef VEC(struct jit_line) jit_line_vec;

/* It starts zeroed. */
struct jit_dwarf {
	struct buf abbrev, info, aranges, line;
};

/* By how much all addresses of a whole jitdump's line tables are too high. */
u64 jit_lines__find_bias(struct cursor dump);
/*
 * Appends the lines of the @size bytes at @start, which point into @body. Returns false if the
 * record is damaged or is for other code.
 */
bool jit_lines__parse(struct cursor body, u64 start, u64 size, u64 bias, jit_line_vec *lines);

/* For @size bytes at the @address of an ELF file. There must be a line. */
void jit_dwarf__build(struct jit_dwarf *dwarf, const jit_line_vec *lines, u64 address, u64 size,
		      u8 address_size);
void jit_dwarf__free(struct jit_dwarf *dwarf);
