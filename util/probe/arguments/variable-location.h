/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Where a variable's value is at a site. */
#pragma once

#include "probe/arguments/variables.h"

/* As scope__locate(), but it knows the calling convention and the symbol table too. */
struct error *variable_location__find(const struct variables *variables,
				      const struct variable *variable, u64 offset, u64 size,
				      struct place *place);
