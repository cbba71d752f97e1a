/* SPDX-License-Identifier: GPL-2.0-or-later */
/* The header of a line table, in DWARF 2 to 5. Its strings belong to the debug sections. */
#pragma once

#include "base/text.h"
#include "dwarf/internal.h"

struct line_file {
	const char *dir, *name; /* either may be NULL */
};

struct line_header {
	u16 version;
	u8 instruction_size;
	bool starts_as_statement;
	int line_base;
	u8 line_range, first_special_opcode;
	struct cursor operand_counts; /* of the standard opcodes, from 1 on */
	string_vec dirs;
	VEC(struct line_file) files; /* by file number */
	struct cursor program;
};

/* @header starts zeroed, and is to be freed even if the unit has no table that can be read. */
bool line_header__read(struct line_header *header, Dwarf_Die *unit);
void line_header__free(struct line_header *header);
