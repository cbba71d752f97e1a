/* SPDX-License-Identifier: GPL-2.0-or-later */
/* The digests of ELF files. They read no more than a part of a large section. */
#pragma once

#include "base/digest.h"
#include "elf/file.h"

/* The file's DWARF must not have been opened, since that patches it in memory. */
struct digest elf_file__digest(const struct elf_file *file);

/* For a file that has no build-id. This does read all of it, and under the same condition. */
struct build_id elf_file__id_of_contents(const struct elf_file *file);

/* What is known of a binary, to compare other files that have its build-id with. */
struct known_binary {
	const struct elf_file *file; /* may be NULL */
	struct digest recorded;	     /* may be zeroed */
};

/*
 * Whether @file is of another build. With @same_offsets so is one whose code has moved within the
 * file, as by patchelf, though its symbols and its DWARF would still do.
 */
bool known_binary__conflicts(const struct known_binary *known, const struct elf_file *file,
			     bool same_offsets);
