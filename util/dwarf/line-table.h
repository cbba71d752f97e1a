/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * The rows of a unit's line table, which the debuginfo owns. libdw sorts the rows of code that the
 * linker dropped in among the others, where nothing tells them apart; here they are left out.
 */
#pragma once

#include "base/common.h"

struct debuginfo;
struct unit;

struct line_row {
	u64 address;
	const char *file; /* may be NULL */
	u32 line, column;
	bool is_statement, ends_sequence, ends_prologue, begins_epilogue;
};

/*
 * Sorted by address, and in the compiler's order at one address. Sequences do not overlap, and only
 * the row that ends one has its end address.
 */
struct line_table {
	const struct line_row *rows;
	size_t count;
};

/* @unit may be NULL. */
struct line_table unit__lines(struct debuginfo *info, struct unit *unit);

/* The first row that is not before @address. */
size_t line_table__first_at(struct line_table table, u64 address);
/* The row that the instruction at @address belongs to, or NULL. */
const struct line_row *line_table__find(struct line_table table, u64 address);
