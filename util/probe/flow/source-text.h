/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * Control flow as the source has it: the loops and conditions around a position, and recursive
 * calls. The text is read as tokens, in the way that C, C++, Rust and Zig have in common.
 */
#pragma once

#include "base/intern.h"
#include "dwarf/scope/attribution.h"
#include "io/source-file.h"

/* The files that have been read. It starts zeroed except for ->dirs, and owns them. */
struct source_texts {
	struct source_dirs dirs;
	struct intern_table names;
	VEC(struct source_file) files;
};

struct source_context {
	bool is_known; /* false without the source, or where a goto or recursion may loop */
	u32 outermost, innermost; /* the first lines of the enclosing loops, or 0 */
	bool may_be_macro;	  /* the position is that of a name, and not the @callee's */
	bool is_switch;
	bool is_conditional; /* since the innermost loop, or the function, began */
};

/* @callee, which may be NULL, is the function that is called at the position. */
struct source_context source_text__context(struct source_texts *texts,
					   const struct source_position *position,
					   const char *callee);
/*
 * Appends the lines on which a function calls one of its own name. Returns false without the
 * source.
 */
bool source_text__self_calls(struct source_texts *texts, const struct scope_function *function,
			     u32_vec *lines);
/* The name that is called at a line and column, which the caller frees; NULL without the source. */
char *source_text__called_name(struct source_texts *texts, const char *file, const char *comp_dir,
			       u32 line, u32 column);
void source_texts__free(struct source_texts *texts);
