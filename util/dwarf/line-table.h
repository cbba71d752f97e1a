/* SPDX-License-Identifier: GPL-2.0-or-later */
/* A view of the rows of a unit's line table, and lookups by address. */
#pragma once

#include "base/common.h"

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

/* The first row that is not before @address. */
size_t line_table__first_at(struct line_table table, u64 address);
/* The row that the instruction at @address belongs to, or NULL. */
const struct line_row *line_table__find(struct line_table table, u64 address);
