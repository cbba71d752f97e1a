/* SPDX-License-Identifier: GPL-2.0-or-later */
/* The symbols of one dso, by address. The table owns one block of them, but not their names. */
#pragma once

#include "base/rbtree.h"
#include "elf/symtab.h"

struct symbol {
	struct rb_node node;
	u64 start, end;
	const char *name; /* mangled, as in the file */
	u8 binding;
	bool is_variable;
};

struct symbol_table {
	struct symbol *block;
	size_t count;
	struct rb_tree tree;
};

/* Sorts @symbols. One without a size reaches to the next, or to the end of its section in @file. */
void symbol_table__build(struct symbol_table *table, raw_symbol_vec *symbols,
			 const struct elf_file *file);
const struct symbol *symbol_table__find(const struct symbol_table *table, u64 address);
/* The same, but faster if *@hint is from a nearby address. Any value will do for it. */
const struct symbol *symbol_table__find_near(const struct symbol_table *table, u64 address,
					     u32 *hint);
/* With the padding before the next symbol, as in the kernel's %pS. */
u64 symbol_table__padded_size(const struct symbol_table *table, const struct symbol *symbol);
/* For looking up addresses in one table that mostly ascend. It starts zeroed. */
struct symbol_walk {
	u64 address;
	size_t end; /* of the symbols that start at or before the last address */
	const struct symbol *found;
};

const struct symbol *symbol_table__walk(const struct symbol_table *table, struct symbol_walk *walk,
					u64 address);
void symbol_table__free(struct symbol_table *table);
