/* SPDX-License-Identifier: GPL-2.0-or-later */
/* RELA relocations: in the code of a module, or the dynamic ones of a program. */
#pragma once

#include "elf/file.h"

struct relocation {
	u64 address;	  /* of the bytes that are filled in */
	const char *name; /* of a symbol that is defined elsewhere, or NULL; the file owns it */
	u64 value;	  /* the addend, plus the address of a symbol of this file */
	bool is_relative; /* to ->address, which on x86-64 is not where the processor counts from */
};

typedef VEC(struct relocation) relocation_vec;

/* Appends, by address, those of the @size bytes at @address. */
void relocations__read(const struct elf_file *file, u64 address, u64 size, relocation_vec *found);
/* The one of them at @address, or NULL. */
const struct relocation *relocations__at(const relocation_vec *all, u64 address);
