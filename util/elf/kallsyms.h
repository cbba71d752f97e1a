/* SPDX-License-Identifier: GPL-2.0-or-later */
/* The kernel's symbol list, from /proc/kallsyms or a copy of it. It owns its text and symbols. */
#pragma once

#include "base/buf.h"
#include "elf/symtab.h"

#define KALLSYMS_PATH "/proc/kallsyms"

struct kallsyms {
	struct buf text;
	raw_symbol_vec symbols; /* in the file's order; ->qualifier is the module */
	bool hidden;		/* the kernel gave every address as 0 */
};

#define AUTO_KALLSYMS GUARD(kallsyms__free)

struct error *kallsyms__read(struct kallsyms *kallsyms, const char *path);
void kallsyms__free(struct kallsyms *kallsyms);

/* The symbol of the kernel proper that has this name, or NULL. */
const struct raw_symbol *kallsyms__find(const raw_symbol_vec *symbols, const char *name);

/*
 * The address of a symbol of the kernel proper, or 0. It reads no further than the symbol, since
 * the kernel takes 50 ms to print the whole list.
 */
u64 kallsyms__peek(const char *path, const char *name);
/*
 * The same for _text or _stext, which a recording's kernel mapping refers to. Gives its name too.
 */
u64 kallsyms__peek_ref_symbol(const char *path, const char **name);
