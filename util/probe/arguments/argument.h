/* SPDX-License-Identifier: GPL-2.0-or-later */
/* From an argument such as a->b.c[2]:string to its fetches: one, or one for each member. */
#pragma once

#include "probe/arguments/fetch.h"

/*
 * Appends fetches that all have the name of the last variable or member in the expression. Those of
 * a struct have paths that start with a dot.
 *
 * The error's message completes a sentence that starts with the argument. Its code is ENODATA or
 * ENOTSUP if another site might do, EAGAIN if the end of the prologue would, and EOVERFLOW if
 * short_pointers__advance() might.
 */
struct error *argument__resolve(const struct variables *variables,
				const struct probe_argument *argument, bool at_return,
				struct arena *arena, fetch_vec *fetches);
/* The fetch of an argument in the syntax of tracefs, or of a result whose type is not known. */
struct fetch argument__untyped(const struct probe_argument *argument);
