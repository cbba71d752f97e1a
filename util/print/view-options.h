/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Rows of option tables that fill in a struct view. */
#pragma once

#include "print/view.h"

/* In the order of enum colour_choice. */
#define COLOUR_OPTION(choice)                                                 \
	OPT_ENUM(0, "stdio-color", choice, VALUES("auto", "always", "never"), \
		 "when to use colour", .fallback = "always", .text_only = true)

#define PERCENTAGE_OPTION(relative)                                                     \
	OPT_ENUM(0, "percentage", relative, VALUES("absolute", "relative"),             \
		 "shares of all samples (the default), or of those that filters leave", \
		 .key = "hist.percentage")

/* The values are in the order of the enums of struct callgraph_options. */
#define CALLGRAPH_SETTINGS(graph)                                                              \
	OPT_GROUP(OPT_SETTING(ENUM, "call-graph.print-type", &(graph)->style,                  \
			      .values = VALUES("graph", "fractal", "flat", "folded", "none")), \
		  OPT_SETTING(ENUM, "call-graph.order", &(graph)->order,                       \
			      .values = VALUES("", "caller", "callee")),                       \
		  OPT_SETTING(ENUM, "call-graph.sort-key", &(graph)->key,                      \
			      .values = VALUES("function", "address", "srcline")),             \
		  OPT_SETTING(CALLBACK, "call-graph.threshold", graph,                         \
			      .callback = view__parse_threshold),                              \
		  OPT_SETTING(NUMBER, "call-graph.print-limit", &(graph)->limit))

#define VIEW_OPTIONS(view, fields_letter, children_key)                                            \
	OPT_GROUP(OPT_STRING('s', "sort", &(view)->choice.sort, "keys", "group and sort by these", \
			     .text_only = true),                                                   \
		  OPT_STRING(fields_letter, "fields", &(view)->choice.fields, "keys",              \
			     "the columns to show", .text_only = true),                            \
		  OPT_FLAG('n', "show-nr-samples", &(view)->choice.samples,                        \
			   "add the number of samples", .text_only = true),                        \
		  OPT_FLAG(0, "show-total-period", &(view)->choice.period,                         \
			   "add the sum of their periods", .text_only = true),                     \
		  OPT_FLAG(0, "children", &(view)->choice.children,                                \
			   "count callees towards their callers (the default)",                    \
			   .given = &(view)->children_given, .key = (children_key)),               \
		  OPT_FLAG('H', "hierarchy", &(view)->choice.hierarchy,                            \
			   "show a tree, with a level for each key", .text_only = true),           \
		  OPT_CALLBACK('w', "column-widths", view__parse_widths, &(view)->text.widths,     \
			       "list", "give the columns these widths; 0 is as needed",            \
			       .text_only = true),                                                 \
		  OPT_FLAG(0, "raw-trace", &(view)->choice.raw_trace,                              \
			   "show a tracepoint's fields without its format", .text_only = true),    \
		  OPT_NUMBER(0, "group-sort-idx", &(view)->sort_member, "n",                       \
			     "sort by this event of a group, counted from 0", .text_only = true),  \
		  OPT_CHOICE(0, "group", &(view)->grouping,                                        \
			     "show events side by side (default: those recorded as a group)",      \
			     .text_only = true),                                                   \
		  OPT_PERCENT(0, "percent-limit", &(view)->text.percent_limit,                     \
			      "hide smaller rows", .text_only = true),                             \
		  OPT_NUMBER(0, "max-stack", &(view)->max_stack, "n",                              \
			     "use at most this many frames of a stack"),                           \
		  COLOUR_OPTION(&(view)->colour), CALLGRAPH_SETTINGS(&(view)->text.callgraph))

#define IGNORE_CALLEES_OPTION(filter)                                        \
	OPT_STRING(0, "ignore-callees", &(filter)->ignored_callees, "regex", \
		   "count all that such a function calls as its own")

/* Options' callbacks. The first takes a u32_vec, and the second the struct callgraph_options. */
struct error *view__parse_widths(void *widths, const char *text);
struct error *view__parse_threshold(void *callgraph, const char *text);
