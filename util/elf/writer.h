/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Small ELF files that are made in memory, for libraries that read nothing else. */
#pragma once

#include <gelf.h>

#include "base/cursor.h"

struct new_section {
	const char *name;
	struct cursor bytes; /* a section without any is left out */
};

/* A file for the machine of @like with a copy of these sections, which the caller closes; or -1. */
int elf_writer__to_memfd(const GElf_Ehdr *like, const struct new_section *sections, size_t count);
