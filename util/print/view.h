/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * What report and top show: the options that shape a histogram, and the histogram made by them.
 * A view starts as VIEW_DEFAULTS and owns both.
 */
#pragma once

#include "output/terminal.h"
#include "print/table.h"

struct view {
	struct column_choice choice;
	struct table_options table;
	enum colour_choice colour;
	enum choice grouping;
	bool relative; /* shares are of what the filters leave */
	u64 max_stack;

	struct columns columns;
	struct hist hist;
};

#define VIEW_DEFAULTS                                                           \
	{                                                                       \
		.choice.children = true, .table.callgraph = CALLGRAPH_DEFAULTS, \
		.max_stack = UINT64_MAX                                         \
	}
#define AUTO_VIEW GUARD(view__free)

/* Makes the empty histogram. */
struct error *view__open(struct view *view, struct session *session);
void view__free(struct view *view);
