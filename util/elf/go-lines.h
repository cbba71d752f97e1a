/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Lines, inlined calls and frame sizes from Go's own tables, which a binary has without DWARF. */
#pragma once

#include "elf/go.h"

/* It starts zeroed, and borrows the file. */
struct go_lines {
	const struct elf_file *file; /* NULL if it has no tables */
	struct go_table table;
	u64 function_data;
};

/* The strings point into the file. */
struct go_frame {
	const char *name, *file;
	u32 line, start_line; /* the second is 0 if it is not known */
	u64 call;	      /* if it is inlined: an address that stands for the call; else 0 */
};

struct go_stack_use {
	s32 size; /* bytes taken since the call; negative in a function that changes stacks */
	bool is_outermost, is_assembly;
};

void go_lines__open(struct go_lines *lines, const struct elf_file *file);
/* The innermost frame at @address. Its ->call leads to the next. */
bool go_lines__find(const struct go_lines *lines, u64 address, struct go_frame *frame);
bool go_lines__find_stack_use(const struct go_lines *lines, u64 address, struct go_stack_use *use);
