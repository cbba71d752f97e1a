/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Turns the lines of one generated function into DWARF. */
#pragma once

#include "base/buf.h"
#include "binary/jit-debug-info.h"

/* It starts zeroed. */
struct jit_dwarf {
	struct buf abbrev, info, aranges, line;
};

/* For @size bytes at the @address of an ELF file. There must be a line. */
void jit_dwarf__build(struct jit_dwarf *dwarf, const jit_line_vec *lines, u64 address, u64 size,
		      u8 address_size);
void jit_dwarf__free(struct jit_dwarf *dwarf);
