/* SPDX-License-Identifier: GPL-2.0-or-later */
/* The options that change how a spec is resolved to sites and arguments. A plain value. */
#pragma once

#include "io/source-file.h"

struct probe_options {
	u64 max_probes;
	bool inlines;
	bool merge;
	bool inexact;	/* accept a probe that is known to miss or add hits */
	bool uretprobe; /* always use a uretprobe for %return in a program */
	/* What to do if an argument can be read at only some sites of a probe point. */
	enum {
		MISSING_IS_REFUSED,
		MISSING_IS_LEFT_OUT, /* the others become a second event */
		MISSING_FAULTS	     /* they read address 0, which a BPF program sees as an error */
	} missing;
	bool force;
	/* A spec then gives a site for each step of a call; see call-step.h. */
	struct {
		bool is_on;
		bool keeps_stack; /* uretprobes are avoided */
		bool reads_caller;
		bool follows_all_tail_calls; /* by a uretprobe where nothing else can */
		bool shows_values; /* the parameters and the result, unless the spec names others */
	} timing;
	bool keeps_parameters; /* for a return probe; see entry-arguments.h */
	/* A BPF program can tell the sites of each event apart; see probe_def__page_offset(). */
	bool has_distinct_sites;
	const char *source_root; /* where sources are, if not where they were compiled */
	const char *symfs;	 /* the root of all other paths, or NULL */
};

static inline struct source_dirs probe_options__source_dirs(const struct probe_options *options)
{
	return (struct source_dirs){ options->source_root, .root = options->symfs };
}

#define PROBE_OPTION_DEFAULTS                      \
	{                                          \
		.max_probes = 128, .inlines = true \
	}
