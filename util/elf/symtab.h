/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * Symbols as an ELF file or kallsyms lists them, aliases and all. Names point into the file or the
 * text, which must outlive the list.
 */
#pragma once

#include "base/arena.h"
#include "elf/file.h"

struct raw_symbol {
	u64 address, size;
	const char *name;
	/* A dynamic symbol's version, or the module of a symbol in kallsyms; else NULL. */
	const char *qualifier;
	u8 type; /* STT_FUNC, STT_GNU_IFUNC, STT_OBJECT or STT_NOTYPE */
	u8 binding;
	bool is_code;
	bool is_hidden;
	bool is_old_version; /* written NAME@VERSION, not NAME@@VERSION */
	u32 section;
};

typedef VEC(struct raw_symbol) raw_symbol_vec;

/* Appends the named symbols that have an address, from SHT_SYMTAB or SHT_DYNSYM. */
void symtab__read(const struct elf_file *file, u32 table_type, raw_symbol_vec *symbols);
/* Appends a NAME@plt for each of the linker's labels of PLT stubs, which a debug file keeps. */
void symtab__read_stub_labels(const struct elf_file *file, struct arena *names,
			      raw_symbol_vec *symbols);
/* Sorts by address, keeping the order of symbols at one address. */
void symtab__sort(raw_symbol_vec *symbols);

/* Whether a symbol names a part that its function jumps to, such as NAME.cold, or ends like one. */
bool symtab__is_part_name(const char *name);
bool symtab__is_part_suffix(const char *suffix);
