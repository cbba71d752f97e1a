/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Call graphs as text, under the rows of a report. */
#pragma once

#include "calltree/calltree.h"

struct callgraph_options {
	enum {
		CALLGRAPH_GRAPH,
		CALLGRAPH_FRACTAL,
		CALLGRAPH_FLAT,
		CALLGRAPH_FOLDED,
		CALLGRAPH_NONE
	} style;
	enum {
		ORDER_DEFAULT,
		ORDER_CALLER,
		ORDER_CALLEE
	} order;
	enum {
		VALUE_PERCENT,
		VALUE_PERIOD,
		VALUE_COUNT
	} value;
	enum frame_key key;
	bool has_threshold;
	bool has_history; /* stacks start with the last branches */
	double threshold; /* in percent */
	u64 limit;	  /* of branches for each row; 0 for all */
};

#define CALLGRAPH_DEFAULTS       \
	{                        \
		.threshold = 0.5 \
	}

/* Parses -g. It has the form of an option's callback. */
struct error *callgraph__parse(void *options, const char *text);

struct callgraph {
	const struct callgraph_options *options;
	struct calltree tree;
	u64 total;		    /* the event's */
	const char *separator;	    /* between folded frames */
	bool rows_name_first_frame; /* then a graph's trunk does not repeat it */
	bool colour;
	struct buf *out;
	u64 least_period; /* set by callgraph__prepare() */
};

/* Builds the graphs of a table's rows. Then each can be printed. */
void callgraph__prepare(struct callgraph *graph, const row_vec *rows);
void callgraph__print(struct callgraph *graph, const struct row *row);
