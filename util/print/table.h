/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Prints a histogram as text, a table for each event or group. */
#pragma once

#include "print/callgraph.h"

struct table_options {
	const char *separator; /* between columns, which are then not padded; or NULL */
	struct callgraph_options callgraph;
	double percent_limit;
	u64 max_rows; /* of each table; 0 for all */
	bool colour;
	bool is_live; /* the caller tells of losses */
	bool quiet;   /* rows only */
};

/* It accepts NULL. */
struct error *table__check_separator(const char *separator);
struct error *table__print(struct hist *hist, const struct table_options *options);
/* Appends those of the sorted rows of the table that @event leads which reach @percent_limit. */
void table__rows(const struct hist *hist, u32 event, double percent_limit, row_vec *rows);
