/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * Where a parameter is before the prologue has stored it in its home, which is all that the debug
 * information may give. The code shows that, or else the calling convention if that is sure.
 */
#pragma once

#include "probe/arguments/variables.h"

/* For a kernel function at its entry. Returns false if the types do not tell. */
bool convention__place(const struct variables *variables, const struct variable *parameter,
		       u64 offset, struct place *place);
/* As scope__locate(), but it never gives a home that is still empty. */
struct error *convention__locate(const struct variables *variables,
				 const struct variable *parameter, u64 offset, u64 size,
				 struct place *place);
/* As scope__after_prologue(), but also after the stores that some compilers put later. */
const struct scope *convention__after_stores(const struct variables *variables);
/* Whether the function surely returns a small struct as the machine's C convention says. */
bool convention__returns_struct(const struct variables *variables);
