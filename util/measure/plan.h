/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * What record, stat, top and trace are asked to measure, from the options that they share to a
 * selection that is ready to open. It starts as PLAN_DEFAULTS and owns what it makes, temporary
 * probes included.
 */
#pragma once

#include "bpf/object.h"
#include "measure/deferred-values.h"
#include "measure/rings.h"
#include "probe/events/build-watch.h"
#include "probe/events/stale.h"
#include "probe/events/temporary.h"

struct event_request {
	const char *text, *filter; /* the second may be NULL */
};

/* A stale event, and the family of the temporary probes that replace it. */
struct renewed_event {
	const char *name;
	u32 family;
};

struct plan {
	struct global_options *globals;
	VEC(struct event_request) events;
	struct probe_request request;
	struct clang_options clang;
	struct target target;
	struct sampling sampling;
	size_t ring_pages;
	unsigned int verbose;
	bool quiet;

	struct arena arena;
	struct cache cache;
	struct selection selection;
	struct temporary_probes probes;
	struct deferred_values deferred;
	struct stale_events renewals;
	VEC(struct renewed_event) renewed;
	struct build_watch watch;
	VEC(struct object *) objects;
};

#define PLAN_DEFAULTS(globals_)                                                 \
	{                                                                       \
		.globals = (globals_), .request.options = PROBE_OPTION_DEFAULTS \
	}
#define AUTO_PLAN GUARD(plan__free)

/* The events and the target. */
#define PLAN_SUBJECT_OPTIONS(plan, exec_letter)                                                \
	OPT_GROUP(OPT_CALLBACK('e', "event", plan__add_events, plan, "events",                 \
			       "the events to measure, or a BPF program's .c or .o file"),     \
		  OPT_CALLBACK(0, "filter", plan__add_filter, plan, "expression",              \
			       "keep only these hits of the tracepoints in the last -e"),      \
		  OPT_CALLBACK(0, "probe", probe_request__add, &(plan)->request, "spec",       \
			       "place this probe for the run, and measure it"),                \
		  PROBE_OPTIONS(&(plan)->request, exec_letter, 0, 0, 0),                       \
		  OPT_STRING(0, "clang-path", &(plan)->clang.path, "path",                     \
			     "the compiler for -e FILE.c (default: clang)",                    \
			     .key = "llvm.clang-path"),                                        \
		  OPT_LIST(0, "clang-opt", &(plan)->clang.flags, "flags", "more flags for it", \
			   .key = "llvm.clang-opt"),                                           \
		  TARGET_OPTIONS(&(plan)->target))

#define PLAN_OPTIONS(plan)                                                               \
	OPT_GROUP(PLAN_SUBJECT_OPTIONS(plan, 'x'), STACK_OPTIONS(&(plan)->sampling),     \
		  RING_OPTION(&(plan)->ring_pages),                                      \
		  OPT_FLAG('q', "quiet", &(plan)->quiet, "print no warnings or totals"), \
		  OPT_COUNT('v', "verbose", &(plan)->verbose,                            \
			    "show each probe and the attributes of each event"))

/* These have the form of an option's callback. */
struct error *plan__add_events(void *plan, const char *text);
struct error *plan__add_filter(void *plan, const char *text);

/* @command is the arguments after the options. */
struct error *plan__select(struct plan *plan, const char *const *command);
/* The same, and then sets the events up for sampling. */
struct error *plan__prepare(struct plan *plan, const char *const *command);
/* Returns the @outcome of the run, or an error if a probed build was replaced during it. */
struct error *plan__finish(struct plan *plan, struct error *outcome);
void plan__free(struct plan *plan);
