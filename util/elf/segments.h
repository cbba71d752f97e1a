/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * PT_LOAD segments, and a section table that is worked out from them for a program that has none.
 */
#pragma once

#include <gelf.h>

#include "base/vec.h"
#include "io/mapping.h"

struct elf_segment {
	u64 address, offset, file_size, memory_size;
	bool executable, writable;
	u64 alignment;
};

typedef VEC(struct elf_segment) elf_segment_vec;

/* An ELF file as the loader sees it. All of it is borrowed. */
struct elf_program {
	Elf *elf;
	int fd;
	GElf_Ehdr header;
	struct cursor bytes;
	elf_segment_vec segments;
};

/*
 * If no section of @file is loaded, returns a handle that has a section for each segment, and those
 * of the dynamic symbols; else NULL. It reads *@view, a private mapping that the caller closes
 * either way. The file's bytes stay as they are.
 */
Elf *segments__infer_sections(const struct elf_program *file, struct mapping *view);
