/* SPDX-License-Identifier: GPL-2.0-or-later */
/* What the compiler of a function lets one assume about how it is called. */
#pragma once

#include "dwarf/scope/scope.h"

enum producer {
	PRODUCER_OTHER, /* its language may have conventions of its own */
	PRODUCER_GCC,	/* for C or C++; it does not say if a function has another convention */
	PRODUCER_CLANG, /* which does say, on 64-bit machines */
	PRODUCER_ZIG,
};

enum producer scope__producer(const struct scope *scope);
/* Whether the debug information shows that the function was optimised. */
bool scope__is_optimised(const struct scope *scope);
/* Whether the C convention passes the type in integer registers, if it is small enough. */
bool scope__passes_as_integers(const struct scope *scope, const struct type *type);
bool scope__is_rust(const struct scope *scope);
enum passing scope__result_passing(const struct scope *scope);
