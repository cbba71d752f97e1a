/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * The one search for a binary and for its debug file. It returns only files of the wanted build,
 * and remembers where it looked.
 */
#pragma once

#include "base/buf.h"
#include "cache/cache.h"
#include "elf/digest.h"
#include "elf/symtab.h"

enum binary_kind {
	BINARY_USER,
	BINARY_KERNEL,
	BINARY_MODULE
};

/* Where to look besides the usual places. Any member may be NULL. */
struct places {
	const struct cache *cache;
	const char *root; /* a tree that stands for / */
	const char *vmlinux, *kallsyms;
};

struct search {
	const struct places *places; /* may be NULL */
	enum binary_kind kind;
	const char *path;	       /* where the binary is, or was */
	struct build_id id;	       /* if unknown, the file at ->path is taken on trust */
	const char *release;	       /* of the kernel, if known */
	const struct elf_file *binary; /* if the caller has it: it may name its debug file */
	struct digest digest;	       /* as recorded; may be zeroed */

	struct buf tried; /* a line for each place, from the last search__find() */
	bool saw_other_build;
	bool saw_file; /* of this build, apart from ->binary */
};

#define AUTO_SEARCH GUARD(search__free)

enum need {
	NEED_CODE,
	NEED_SYMBOLS,
	NEED_DWARF,
	NEED_SHARED_DWARF
};

/* The first file that has what is needed, which the caller closes, or NULL. */
struct elf_file *search__find(struct search *search, enum need need);
/* The entry of the cache that speaks for the binary, which the caller frees, or NULL. */
char *search__entry(const struct search *search);
void search__free(struct search *search);

/*
 * Appends the symbols of ->binary, which may be NULL, from the best source there is. *@source is
 * set to the other file that their names point into, if there is one; the caller closes it.
 */
void search__read_symbols(struct search *search, raw_symbol_vec *symbols, struct elf_file **source);
