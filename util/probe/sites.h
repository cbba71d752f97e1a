/* SPDX-License-Identifier: GPL-2.0-or-later */
/* The addresses that a spec means. What a site points to lives as long as the target. */
#pragma once

#include "dwarf/scope.h"
#include "probe/names.h"
#include "probe/spec.h"
#include "probe/target.h"

struct probe_options {
	u64 max_probes;
	bool inlines;
	bool merge;
	/* What a site does about a value that only other sites have. */
	enum {
		MISSING_IS_LEFT_OUT,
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
	u64 address;			 /* as the target's symbols have it */
	const char *function;		 /* the name that matched, as the file has it */
	const struct raw_symbol *symbol; /* that it was found by, if any */
	u64 offset;			 /* from ->symbol */
	const struct instance *instance; /* that it was found by, if any */
	const struct scope *scope;	 /* see site__scope() */
	bool is_statement;
	bool is_exit; /* a return instruction, probed in place of a return probe */
};

typedef VEC(struct site) site_vec;

/* The error's code is ENOENT if the target has nothing of that name. */
struct error *sites__find(struct probe_target *target, const struct probe_spec *spec,
			  const struct probe_options *options, site_vec *sites);
/* NULL if the debug information does not cover the site. */
const struct scope *site__scope(struct probe_target *target, struct site *site);

typedef VEC(const struct indexed_function *) function_vec;

/* The function that a spec names: its symbols, and its entries in the debug information. */
struct function_match {
	struct name_pattern pattern;
	site_vec symbols;
	function_vec functions;
	const char *piece, *variable; /* names that matched but are no entries */
};

#define AUTO_MATCH GUARD(function_match__free)

/* @match starts zeroed. It is an error if nothing matches. */
struct error *function_match__find(struct function_match *match, struct probe_target *target,
				   const struct probe_spec *spec);
void function_match__free(struct function_match *match);

bool function__is_defined_in(struct probe_target *target, const struct indexed_function *function,
			     const char *file);
