/* SPDX-License-Identifier: GPL-2.0-or-later */
/* The SDT markers in a binary's .note.stapsdt. Their strings point into the file. */
#pragma once

#include "elf/file.h"

struct sdt_note {
	const char *provider, *name;
	const char *operands;	      /* in the assembler's syntax, each as SIZE@OPERAND */
	u64 offset, semaphore_offset; /* in the file; the second is 0 if it has no semaphore */
	u64 address;
};

typedef VEC(struct sdt_note) sdt_note_vec;

void sdt__read_notes(const struct elf_file *file, sdt_note_vec *notes);
