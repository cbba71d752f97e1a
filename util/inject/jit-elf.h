/* SPDX-License-Identifier: GPL-2.0-or-later */
/* The ELF file of one generated function, laid out as runtimes and other tools expect of perf's. */
#pragma once

#include "base/build-id.h"
#include "base/error.h"
#include "inject/jit-dwarf.h"

#define JIT_TEXT_OFFSET 0x80 /* and its address */

/* It borrows its name and bytes. */
struct jit_function {
	u16 machine;
	const char *name;
	struct cursor code, eh_frame, eh_frame_header;
	jit_line_vec lines;
};

/* Runtimes compute the offsets in their unwinding data for this distance from the code's start. */
static inline u64 jit_function__eh_frame_offset(const struct jit_function *function)
{
	return ALIGN_UP(function->code.left, 8);
}

/* The build-id depends only on the contents. A file at @path is replaced. */
struct error *jit_function__write(const struct jit_function *function, const char *path,
				  struct build_id *id);
