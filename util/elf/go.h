/* SPDX-License-Identifier: GPL-2.0-or-later */
/* What the Go toolchain leaves in a binary. */
#pragma once

#include "elf/symtab.h"

/* The runtime's pclntab, in the forms of Go 1.18 and later. It borrows the file. */
struct go_table {
	u64 address;
	u64 count;
	u64 text;   /* the base of code offsets; 0 if only moduledata has it */
	u64 module; /* the address of runtime.moduledata, once it has been found */
	u64 names_address;
	struct cursor names, units, files, values, functions;
	u8 quantum;	      /* the unit of code addresses in ->values */
	bool has_start_lines; /* since Go 1.20 */
};

bool go__built(const struct elf_file *file);
bool go__find_table(const struct elf_file *file, struct go_table *table);
/* The address that the offsets of functions' own data count from, or 0. */
u64 go__function_data(const struct elf_file *file, struct go_table *table);
/* Appends the functions of the runtime's own table, which stripping leaves in place. */
void go__read_functions(const struct elf_file *file, raw_symbol_vec *symbols);
