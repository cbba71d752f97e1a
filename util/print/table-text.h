/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Prints a table as text, with a section for each event or group. */
#pragma once

#include "print/callgraph.h"

struct table_text_options {
	const char *separator; /* between columns, which are then not padded; or NULL */
	struct callgraph_options callgraph;
	double percent_limit;
	u64 max_rows; /* of each table; 0 for all */
	bool colour;
	bool is_live; /* the caller reports lost samples */
	bool quiet;   /* rows only */
};

/* It accepts NULL. */
struct error *table_text__check_separator(const char *separator);
struct error *table_text__print(struct table *table, const struct table_text_options *options);
