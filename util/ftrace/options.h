/* SPDX-License-Identifier: GPL-2.0-or-later */
/* What the subcommands of kperf ftrace are asked to trace. It starts zeroed, and points into argv.
 */
#pragma once

#include "event/target.h"

enum tracer_kind {
	TRACER_GRAPH,
	TRACER_FUNCTION,
	TRACER_NONE, /* only events are recorded */
};

#define TRACER_NAMES VALUES("function_graph", "function")

struct graph_options {
	bool on_cpu_only, no_irqs;
	u64 threshold; /* in nanoseconds */
	u64 depth;     /* 0 for any */
	bool verbose, tail, retval, retval_hex;
};

struct ftrace_options {
	struct target target;
	bool inherit;
	enum tracer_kind tracer;
	string_vec traced, untraced; /* -T and -N */
	string_vec roots, pruned;    /* -G and -g */
	string_vec events;	     /* SYSTEM:NAME */
	struct graph_options graph;
	bool stacks, irq_info;
	u64 buffer_size; /* of each CPU, in bytes; 0 for the default */
	u64 delay_ms;
	bool inexact, quiet;
	unsigned int verbose;
};

#define AUTO_FTRACE_OPTIONS GUARD(ftrace_options__free)

#define FTRACE_COMMON_OPTIONS(options)                                                             \
	OPT_GROUP(                                                                                 \
		OPT_FLAG('a', "all-cpus", &(options)->target.all_cpus, "everything on every CPU"), \
		OPT_STRING('C', "cpu", &(options)->target.cpu_list, "list",                        \
			   "everything on these CPUs"),                                            \
		OPT_STRING('p', "pid", &(options)->target.pid_list, "list",                        \
			   "these running processes"),                                             \
		OPT_STRING(0, "tid", &(options)->target.tid_list, "list",                          \
			   "these running threads"),                                               \
		OPT_CALLBACK('m', "buffer-size", ftrace_options__parse_size, options, "size",      \
			     "the size of each CPU's buffer, with B, K, M or G"),                  \
		OPT_FLAG(0, "inexact", &(options)->inexact, "make lost records only a warning"),   \
		OPT_FLAG('q', "quiet", &(options)->quiet, "print no warnings or notes"),           \
		OPT_COUNT('v', "verbose", &(options)->verbose, "show each write to tracefs"))

#define FTRACE_FILTER_OPTIONS(options)                                         \
	OPT_GROUP(OPT_LIST('T', "trace-funcs", &(options)->traced, "glob",     \
			   "trace only these functions"),                      \
		  OPT_LIST('N', "notrace-funcs", &(options)->untraced, "glob", \
			   "leave these functions out"),                       \
		  OPT_LIST('G', "graph-funcs", &(options)->roots, "glob",      \
			   "only these functions and all that they call"),     \
		  OPT_LIST('g', "nograph-funcs", &(options)->pruned, "glob",   \
			   "leave out these functions and all that they call"))

/* These have the form of an option's callback. */
struct error *ftrace_options__parse_size(void *options, const char *text);
struct error *ftrace_options__parse_function(void *options, const char *list);
struct error *ftrace_options__parse_graph(void *options, const char *list);

/* Whether any of the graph's options concerns only the layout of a trace. */
bool graph_options__has_layout(const struct graph_options *graph);
void ftrace_options__free(struct ftrace_options *options);
