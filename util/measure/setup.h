/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * What record, stat, top and trace are asked to measure, from the options that they share to a
 * selection that is ready to open. It starts as MEASURE_SETUP_DEFAULTS and owns what it makes,
 * temporary probes included.
 */
#pragma once

#include "bpf/object.h"
#include "measure/deferred-values.h"
#include "measure/drain-thread.h"
#include "probe/events/build-watch.h"
#include "probe/events/stale.h"
#include "probe/events/temporary.h"
#include "synthesize/tasks.h"

struct event_request {
	const char *text, *filter; /* the second may be NULL */
	size_t scopes_before;	   /* as in a requested_probe, for an SDT marker */
	size_t end;		   /* the number of events once these are selected */
	bool excludes_self;
};

/* A stale event, and the ->event_number of the temporary probes that replace it. */
struct replaced_event {
	const char *name;
	u32 event_number;
};

struct measure_setup {
	struct global_options *globals;
	VEC(struct event_request) events;
	struct probe_request request;
	bool probe_is_last; /* a --probe has come since the last -e */
	struct clang_options clang;
	bool clang_given;	 /* on the command line, not by ~/.perfconfig */
	bool caches_debug_files; /* --vmlinux and --debuginfod have a use without probes */
	struct target target;
	struct sampling sampling;
	size_t ring_pages;
	struct drain_options drain;
	struct synthesis_options synthesis;
	unsigned int verbose;
	bool quiet;

	struct arena arena;
	struct cache cache;
	struct selection selection;
	struct temporary_probes probes;
	struct hashmap filters; /* by the number of a probe's spec */
	struct deferred_values deferred;
	struct stale_events stale;
	VEC(struct replaced_event) replaced;
	struct build_watch watch;
	VEC(struct object *) objects;
};

#define MEASURE_SETUP_DEFAULTS(globals_)                                        \
	{                                                                       \
		.globals = (globals_), .request.options = PROBE_OPTION_DEFAULTS \
	}
#define AUTO_MEASURE_SETUP GUARD(measure_setup__free)

/* The events and the target. */
#define MEASURE_SUBJECT_OPTIONS(setup, exec_letter)                                             \
	OPT_GROUP(OPT_CALLBACK('e', "event", measure_setup__add_events, setup, "events",        \
			       "the events to measure, or a BPF program's .c or .o file"),      \
		  OPT_CALLBACK(0, "filter", measure_setup__add_filter, setup, "expression",     \
			       "keep only these hits of the last -e or --probe"),               \
		  OPT_CALLBACK(0, "probe", measure_setup__add_probe, setup, "spec",             \
			       "place this probe for the run, and measure it"),                 \
		  PROBE_OPTIONS(&(setup)->request, exec_letter, 0, 0, 0),                       \
		  OPT_STRING(0, "clang-path", &(setup)->clang.path, "path",                     \
			     "the compiler for -e FILE.c (default: clang)",                     \
			     .key = "llvm.clang-path", .given = &(setup)->clang_given),         \
		  OPT_LIST(0, "clang-opt", &(setup)->clang.flags, "flags", "more flags for it", \
			   .key = "llvm.clang-opt", .given = &(setup)->clang_given),            \
		  TARGET_OPTIONS(&(setup)->target))

#define MEASURE_OPTIONS(setup)                                                            \
	OPT_GROUP(MEASURE_SUBJECT_OPTIONS(setup, 'x'), STACK_OPTIONS(&(setup)->sampling), \
		  RING_OPTION(&(setup)->ring_pages),                                      \
		  OPT_FLAG('q', "quiet", &(setup)->quiet, "print no warnings or totals"), \
		  OPT_COUNT('v', "verbose", &(setup)->verbose,                            \
			    "show each probe and the attributes of each event"))

/* These have the form of an option's callback. */
struct error *measure_setup__add_events(void *setup, const char *text);
struct error *measure_setup__add_probe(void *setup, const char *text);
struct error *measure_setup__add_filter(void *setup, const char *text);
struct error *measure_setup__exclude_self(void *setup, const char *text);

/* @command is the arguments after the options. */
struct error *measure_setup__select(struct measure_setup *setup, const char *const *command);
/* Then sets the events up for sampling. */
struct error *measure_setup__configure(struct measure_setup *setup);
/* Does both. */
struct error *measure_setup__prepare(struct measure_setup *setup, const char *const *command);
/* Returns the @outcome of the run, or an error if a probed build was replaced during it. */
struct error *measure_setup__finish(struct measure_setup *setup, struct error *outcome);
void measure_setup__free(struct measure_setup *setup);
