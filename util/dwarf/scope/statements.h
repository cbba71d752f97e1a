/* SPDX-License-Identifier: GPL-2.0-or-later */
/* The statements (is_stmt rows) of line tables, by the unit numbers of the name index. */
#pragma once

#include "dwarf/scope/scope.h"

/* A place that the compiler recommends for stopping at a line. */
struct statement {
	u64 address;
	u32 line, column;
	const char *file;
};

typedef VEC(struct statement) statement_vec;

/* Whether @path is, or ends in, the file that the user called @typed. */
bool source__matches(const char *path, const char *typed);

/* Appends the statements that a unit has in @file, in the order in which they are reached. */
void statements__in_file(struct debuginfo *info, u32 unit, const char *file,
			 statement_vec *statements);
/* The unit's DW_AT_comp_dir, which its file names are relative to, or NULL. */
const char *statements__comp_dir(struct debuginfo *info, u32 unit);
/* The line of the scope's own function that it is at, or 0. */
u32 statements__line_of_scope(const struct scope *scope);
