/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Writes small ELF files: for libraries that read nothing else, and for generated code. */
#pragma once

#include <gelf.h>

#include "base/cursor.h"

struct new_section {
	const char *name;
	struct cursor bytes; /* a section without any is left out */
	GElf_Shdr header;    /* its name, offset and size are filled in; no type is SHT_PROGBITS */
};

/*
 * Writes a file for the machine of @like with a copy of these sections. If the first is code, it is
 * a shared object with one segment, of all sections that have an address. Their alignments must
 * then make each offset equal to the address.
 */
bool elf_writer__write(int fd, const GElf_Ehdr *like, const struct new_section *sections,
		       size_t count);
/* The same into a memfd, which the caller closes; or -1. */
int elf_writer__to_memfd(const GElf_Ehdr *like, const struct new_section *sections, size_t count);
