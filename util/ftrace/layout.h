/* SPDX-License-Identifier: GPL-2.0-or-later */
/* The lines of the function and function_graph tracers, as the kernel lays them out. */
#pragma once

#include "ftrace/calls.h"

/* A line of the graph. */
struct graph_line {
	enum {
		LINE_OPENING,
		LINE_CLOSING,
		LINE_LEAF
	} kind;
	struct ftrace_context context;
	char comm[FTRACE_COMM_SIZE];
	const struct ftrace_function *function;
	struct ftrace_call call;
	u64 value; /* that it returned */
};

struct ftrace_layout {
	const struct ftrace_options *options;
	struct buf *out;
};

void ftrace_layout__header(const struct ftrace_layout *layout);
void ftrace_layout__loss(const struct ftrace_layout *layout, const struct raw_record *loss);
/* All of a line of the function tracer that comes before the function. */
void ftrace_layout__context(const struct ftrace_layout *layout,
			    const struct ftrace_context *context, const char *comm);
void ftrace_layout__graph_line(const struct ftrace_layout *layout, const struct graph_line *line);
/* Between two lines of one CPU that are of different tasks. */
void ftrace_layout__task_change(const struct ftrace_layout *layout, const struct graph_line *before,
				const struct graph_line *after);
