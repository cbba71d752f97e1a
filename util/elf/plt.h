/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Names for the PLT stubs through which a file calls shared libraries and its own IFUNCs. */
#pragma once

#include "elf/symtab.h"

/* Appends a NAME@plt for each stub that calls a shared library, or an IFUNC among @symbols. */
void plt__read_symbols(const struct elf_file *file, struct arena *names, raw_symbol_vec *symbols);
