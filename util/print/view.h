/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * What report and top show: the options that shape a table, and the counts and table made by them.
 * A view starts as VIEW_DEFAULTS and owns those.
 */
#pragma once

#include "output/terminal.h"
#include "print/table-text.h"

struct view {
	struct column_choice choice;
	struct table_text_options text;
	enum colour_choice colour;
	enum choice grouping;
	enum choice branches;	 /* whether they are counted, in place of the samples */
	bool is_of_memory;	 /* latencies are counted, in place of the periods */
	const char *memory_keys; /* then the default keys; NULL for the usual ones */
	u8 operations;		 /* and the PERF_MEM_OP_ bits to count; 0 for all */
	u64 sort_member;
	bool shares_stacks, shows_threads, children_given;
	bool relative; /* shares are of what the filters leave */
	u64 max_stack;
	enum hist_use use;

	struct columns columns;
	struct hist hist;
	struct table table;
};

#define VIEW_DEFAULTS                                                          \
	{                                                                      \
		.choice.children = true, .text.callgraph = CALLGRAPH_DEFAULTS, \
		.branches = CHOICE_NO, .max_stack = UINT64_MAX                 \
	}
#define AUTO_VIEW GUARD(view__free)

/* Sets the histogram and the table up, with nothing in them. */
struct error *view__open(struct view *view, struct session *session);
/* Counts all the samples of the session and builds the table. It warns if there are none. */
struct error *view__read(struct view *view);
void view__free(struct view *view);
