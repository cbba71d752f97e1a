/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * Identical code folding (-fipa-icf): gcc gives two functions with equal bodies one piece of code,
 * and describes it as that of one. All that DWARF keeps of the other is its definition and its call
 * sites.
 */
#pragma once

#include "dwarf/scope/scope.h"

struct icf_candidate {
	const char *name, *linkage_name;
	bool may_be_folded; /* it has no code, was not inlined, and has the same variables */
};

typedef VEC(struct icf_candidate) icf_candidate_vec;

struct source_call {
	const char *callee; /* the function whose code the call runs */
	const char *file;
	u32 line, column;
};

typedef VEC(struct source_call) source_call_vec;

/* Appends the functions with a like signature in the scope's unit, or with LTO in all units. */
void icf__find_candidates(const struct scope *scope, icf_candidate_vec *candidates);
/* Appends the calls in the scope's unit, inlined or not. */
void icf__find_calls(const struct scope *scope, source_call_vec *calls);
