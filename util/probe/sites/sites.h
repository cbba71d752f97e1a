/* SPDX-License-Identifier: GPL-2.0-or-later */
/* The addresses that a spec means. What a site points to lives as long as the target. */
#pragma once

#include "dwarf/scope.h"
#include "probe/flow/flow-graph.h"
#include "probe/sites/source-text.h"
#include "probe/spec/names.h"
#include "probe/spec/spec.h"
#include "probe/target/target.h"

struct probe_options {
	u64 max_probes;
	bool inlines;
	bool merge;
	bool inexact;	/* a probe that is known to miss or add hits is taken all the same */
	bool uretprobe; /* %return in a program is the kernel's return probe, whatever the risk */
	/* What a site does about a value that only other sites have. */
	enum {
		MISSING_IS_REFUSED,
		MISSING_IS_LEFT_OUT, /* those sites become another event, for a run that enables all
				      */
		MISSING_FAULTS
	} missing;
	bool force;
	const char *source_root; /* where sources are, if not where they were compiled */
};

#define PROBE_OPTION_DEFAULTS                      \
	{                                          \
		.max_probes = 128, .inlines = true \
	}

struct site {
	u64 address;			       /* as the target's symbols have it */
	const char *function;		       /* the name that matched, as the file has it */
	const struct raw_symbol *symbol;       /* that it was found by, if any */
	u64 offset;			       /* from ->symbol */
	const struct instance *instance;       /* that it was found by, if any */
	const struct indexed_function *source; /* its function in the debug information, if known */
	const struct scope *scope;	       /* see site__scope() */
	bool is_statement;
	bool is_fixed;	       /* the user named this very instruction */
	bool is_advanced;      /* past the entry that ->scope describes; see short-pointers.h */
	bool is_exit;	       /* a plain probe that stands for a return probe */
	const char *no_result; /* why $retval cannot be read at such an exit, or NULL */

	u32 family; /* the sites of one function, or of one line of it, have the same number */
	u64 host;   /* the entry of the out-of-line function that it is in; valid with ->has_host */
	bool has_host;
	u64 last_choice; /* if not 0: each instruction up to this one would do as well */
	/* What changes between the probe and the place whose values it is to read. */
	u64 changed_registers;
	bool changes_memory;

	const char *flaw;      /* why the family's hits or values would be wrong, or NULL */
	const char *arguments; /* as tracefs takes them, each with a space before it */
	bool is_unplaced;      /* no probe may go here, so the site only carries its flaw */
};

typedef VEC(struct site) site_vec;

/* The search for the sites of one spec. It owns what it reads on the way. */
struct site_finder {
	struct probe_target *target;
	const struct probe_spec *spec;
	const struct probe_options *options;
	struct flow_graphs graphs;
	struct source_texts sources;
	struct intern_table families;
	bool is_glob; /* the user named no function in particular */
};

#define AUTO_SITE_FINDER GUARD(site_finder__free)

struct site_finder site_finder__new(struct probe_target *target, const struct probe_spec *spec,
				    const struct probe_options *options);
/*
 * The number for the sites of a function or, with a @line that is not 0, of that line of it.
 * Functions that the debug information does not describe are told apart by @namesake.
 */
u32 site_finder__family(struct site_finder *finder, const struct site *site, u64 namesake,
			u32 line);
/* The graph of the function that a site is in, or NULL if its code is not at hand. */
const struct flow_graph *site_finder__graph(struct site_finder *finder, const struct site *site);
void site_finder__free(struct site_finder *finder);

/*
 * The sites come sorted by family, and may have flaws. The error's code is ENOENT if the target has
 * nothing of that name.
 */
struct error *sites__find(struct site_finder *finder, site_vec *sites);
/*
 * Refuses a flaw. With --inexact it warns instead, and a glob leaves out the family. The sites that
 * remain have no flaw, and there is at least one.
 */
struct error *sites__settle(struct site_finder *finder, site_vec *sites);
/* How many sites, from number @first on, are of one family. */
size_t sites__family_size(const site_vec *sites, size_t first);
/* NULL if the debug information does not cover the site. */
const struct scope *site__scope(struct probe_target *target, struct site *site);
/* Notes which out-of-line function the site is in, and checks that this is what the symbols say. */
void site__find_host(struct site_finder *finder, struct site *site);
/* Whether a probe may go on @instruction in place of the one that it runs on into. */
bool site_finder__may_cross(struct site_finder *finder, const struct instruction *instruction);
/* Puts the probe just before or after an instruction, and keeps the values that it is to read. */
void site__move_across(struct site *site, const struct instruction *instruction, u64 address);

typedef VEC(const struct indexed_function *) function_vec;

/* The function that a spec names: its symbols, and its entries in the debug information. */
struct function_match {
	struct name_pattern pattern;
	site_vec symbols;
	function_vec functions;
	const char *piece, *variable; /* names that matched but are no entries */
	bool is_dropped;	      /* a function matched whose code the linker did not keep */
};

#define AUTO_MATCH GUARD(function_match__free)

/* @match starts zeroed. It is an error if nothing matches. */
struct error *function_match__find(struct function_match *match, struct probe_target *target,
				   const struct probe_spec *spec);
void function_match__free(struct function_match *match);

bool function__is_defined_in(struct probe_target *target, const struct indexed_function *function,
			     const char *file);
