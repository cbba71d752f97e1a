/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Prints a histogram as text, a table for each event. */
#pragma once

#include "report/callgraph.h"

struct table_options {
	const char *separator; /* between columns, which are then not padded; or NULL */
	struct callgraph_options callgraph;
	double percent_limit;
	bool quiet; /* rows only */
};

struct error *table__print(struct hist *hist, const struct table_options *options);
