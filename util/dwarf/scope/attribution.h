/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Which instructions of an out-of-line function belong to a scope's function, and to which line. */
#pragma once

#include "arch/code.h"
#include "dwarf/scope/statements.h"

struct attribution {
	bool is_inside; /* the function, or something that is inlined into it */
	bool starts_statement;
	u32 line; /* of the function, or of whatever is outside it; 0 if the compiler gave none */
	u64 position; /* the same for all code of one token in one inlined call */
};

/* Returns one for each instruction, in an array that the caller frees. */
struct attribution *attribution__find(const struct scope *scope, const struct code *code);

/* Where one function is at an address: at a statement, or at the inlined call of the next. */
struct source_position {
	struct scope_function function;
	const char *file; /* may be NULL */
	u32 line, column;
};

typedef VEC(struct source_position) source_position_vec;

/*
 * Appends the functions that are running at @address, from the out-of-line one inwards, and returns
 * which of them is the scope's.
 */
size_t attribution__positions(const struct scope *scope, u64 address,
			      source_position_vec *positions);
/*
 * Appends gcc's statement markers in @code, in the order in which they are reached. Those are the
 * is_stmt rows that -gstatement-frontiers writes.
 */
void attribution__markers(const struct scope *scope, const struct code *code,
			  statement_vec *markers);
/* The scope of the function that such a marker is a statement of, or NULL. */
const struct scope *attribution__owner(const struct scope *scope, const struct statement *marker);
bool attribution__is_optimised_by_gcc(const struct scope *scope);
/* Whether gcc has marked each copy of each statement in the scope's out-of-line function. */
bool attribution__has_markers(const struct scope *scope);
bool attribution__has_labels(const struct scope *scope);
/* Whether the compiler may have copied code of the scope's out-of-line function. */
bool attribution__may_have_copies(const struct scope *scope);
