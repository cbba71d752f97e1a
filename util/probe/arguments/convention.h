/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * Where a parameter is before the prologue has spilled it to its stack slot, which may be the only
 * location that DWARF gives. The prologue's code shows that, or else the calling convention.
 */
#pragma once

#include "probe/arguments/variables.h"

/* For a kernel function at its entry. Returns false if the types do not tell. */
bool convention__place(const struct variables *variables, const struct variable *parameter,
		       u64 offset, struct place *place);
/* As scope__locate(), but it never gives a stack slot that has not been written yet. */
struct error *convention__locate(const struct variables *variables,
				 const struct variable *parameter, u64 offset, u64 size,
				 struct place *place);
/* As scope__after_prologue(), but also after the stores that some compilers put later. */
const struct scope *convention__after_stores(const struct variables *variables);
/* Whether the function surely returns a small struct as the machine's C convention says. */
bool convention__returns_struct(const struct variables *variables);
