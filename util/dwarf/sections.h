/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Gets debug sections into the state in which libdw can read them. */
#pragma once

#include "dwarf/internal.h"

/* Unpacks the compressed debug sections, in memory. */
struct error *sections__unpack(struct elf_file *file, bool *changed);
/* Also relocates them. */
struct error *sections__prepare(struct elf_file *file, bool *changed);
/* The bytes of a section, by its whole name, unpacked if libelf can do that. */
struct cursor sections__read(const struct elf_file *file, const char *name);
/* The bytes of a debug section such as "info", as libdw sees them. */
struct cursor sections__get(Dwarf *dwarf, const char *name);
/* Makes libdw read @bytes, which are borrowed, in place of the section's own. */
bool sections__replace(Elf_Scn *section, struct cursor bytes);
