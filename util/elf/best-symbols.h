/* SPDX-License-Identifier: GPL-2.0-or-later */
/* A binary's symbols from the fullest table that there is. Their names point into the files. */
#pragma once

#include "elf/symtab.h"

/*
 * Appends the .symtab of *@source, a debug file, or else that of @binary. Either may be NULL. A
 * stripped binary gives .dynsym, Go's function table and MiniDebugInfo; *@source is then set to the
 * last of these, and the caller closes it.
 */
void best_symbols__read(const struct elf_file *binary, struct elf_file **source,
			raw_symbol_vec *symbols);
