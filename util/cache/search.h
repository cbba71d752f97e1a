/* SPDX-License-Identifier: GPL-2.0-or-later */
/* The one search for a binary and for its debug file: on this machine, and then by debuginfod. */
#pragma once

#include "cache/local-search.h"
#include "elf/symtab.h"

/* The first file that has what is needed, which the caller closes, or NULL. */
struct elf_file *search__find(struct search *search, enum need need);

/*
 * Appends the symbols of ->binary, which may be NULL, from the best source there is. *@source is
 * set to the other file that their names point into, if there is one; the caller closes it.
 */
void search__read_symbols(struct search *search, raw_symbol_vec *symbols, struct elf_file **source);
