/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * gcc gives two functions with equal bodies one piece of code, and describes it as that of one. All
 * that is left of the other is its definition, and the places in the source that call it.
 */
#pragma once

#include "dwarf/scope.h"

struct twin {
	const char *name, *linkage_name;
	bool is_unaccounted_for; /* it has no code, was not inlined, and has the same variables */
};

typedef VEC(struct twin) twin_vec;

struct source_call {
	const char *callee; /* the function whose code the call runs */
	const char *file;
	u32 line, column;
};

typedef VEC(struct source_call) source_call_vec;

/* Appends the other functions of the scope's type that gcc saw together with it. */
void twins__find(const struct scope *scope, twin_vec *twins);
/* Appends the calls in the scope's unit, inlined or not. */
void twins__find_calls(const struct scope *scope, source_call_vec *calls);
