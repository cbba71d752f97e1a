/* SPDX-License-Identifier: GPL-2.0-or-later */
/* The symbols, and the functions in the debug information, that have the name in a spec. */
#pragma once

#include "probe/sites/site.h"
#include "probe/spec/names.h"
#include "probe/spec/spec.h"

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
