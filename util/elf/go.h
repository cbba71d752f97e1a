/* SPDX-License-Identifier: GPL-2.0-or-later */
/* What the Go toolchain leaves in a binary. */
#pragma once

#include "elf/symtab.h"

bool go__built(const struct elf_file *file);
/* Appends the functions of the runtime's own table, which stripping leaves in place. */
void go__read_functions(const struct elf_file *file, raw_symbol_vec *symbols);
