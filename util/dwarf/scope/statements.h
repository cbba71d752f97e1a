/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Line tables. */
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
void lines__statements(struct debuginfo *info, u32 unit, const char *file,
		       statement_vec *statements);
/* The folder that the unit's file names are relative to, or NULL. */
const char *lines__folder(struct debuginfo *info, u32 unit);
/* The line of the scope's own function that it is at, or 0. */
u32 lines__of_scope(const struct scope *scope);
