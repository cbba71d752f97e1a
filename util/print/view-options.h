/* SPDX-License-Identifier: GPL-2.0-or-later */
/* The options that fill in a view. */
#pragma once

#include "print/view.h"

/* Ends an option that only shapes the text report, so that export__check() refuses it. */
#define TEXT_ONLY .given = (&(bool){ false })

#define VIEW_OPTIONS(view, fields_letter)                                                          \
	OPT_STRING('s', "sort", &(view)->choice.sort, "keys", "group and sort by these",           \
		   TEXT_ONLY),                                                                     \
		OPT_STRING(fields_letter, "fields", &(view)->choice.fields, "keys",                \
			   "the columns to show", TEXT_ONLY),                                      \
		OPT_FLAG('n', "show-nr-samples", &(view)->choice.samples,                          \
			 "add the number of samples", TEXT_ONLY),                                  \
		OPT_FLAG(0, "show-total-period", &(view)->choice.period,                           \
			 "add the sum of their periods", TEXT_ONLY),                               \
		OPT_FLAG(0, "children", &(view)->choice.children,                                  \
			 "count callees towards their callers (the default)"),                     \
		OPT_CHOICE(0, "group", &(view)->grouping,                                          \
			   "show events side by side (default: those recorded as a group)",        \
			   TEXT_ONLY),                                                             \
		OPT_PERCENT(0, "percent-limit", &(view)->table.percent_limit, "hide smaller rows", \
			    TEXT_ONLY),                                                            \
                                                                                                   \
		OPT_NUMBER(0, "max-stack", &(view)->max_stack, "n",                                \
			   "use at most this many frames of a stack"),                             \
		COLOUR_OPTION(&(view)->colour, TEXT_ONLY)

#define PERCENTAGE_OPTION(relative)                                             \
	OPT_CALLBACK(0, "percentage", view__parse_percentage, relative, "base", \
		     "after a filter: absolute (the default) or relative")

/* Parses --percentage into a bool. It has the form of an option's callback. */
struct error *view__parse_percentage(void *relative, const char *base);
