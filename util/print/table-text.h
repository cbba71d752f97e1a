/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Prints a table as text, with a section for each event or group. */
#pragma once

#include "print/callgraph.h"

struct table_text_options {
	const char *separator; /* between columns, which are then not padded; or NULL */
	struct callgraph_options callgraph;
	double percent_limit;
	u32_vec widths;	   /* of the first columns; 0 for as much as is needed */
	u64 least_samples; /* of a row that is shown */
	u64 max_rows;	   /* of each table; 0 for all */
	bool colour;
	bool is_live; /* the caller reports lost samples */
	bool quiet;   /* rows only */
};

static inline struct row_threshold table_text__threshold(const struct table_text_options *options)
{
	return (struct row_threshold){ options->percent_limit, options->least_samples };
}

/* Appends the rows of the group that @event leads which may be shown, unsorted. */
void table_text__list_rows(const struct table *table, const struct table_text_options *options,
			   u32 event, row_vec *rows);
/* It accepts NULL. */
struct error *table_text__check_separator(const char *separator);
struct error *table_text__print(struct table *table, const struct table_text_options *options);
