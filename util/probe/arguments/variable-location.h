/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Where a variable's value, or a function's result, is at a site. */
#pragma once

#include "probe/arguments/variables.h"

/* Fails unless the register that a return probe reads is sure to hold the result. */
struct error *variable_location__check_result(const struct variables *variables);
/* As scope__locate(), but it knows the calling convention and the symbol table too. */
struct error *variable_location__find(const struct variables *variables,
				      const struct variable *variable, u64 offset, u64 size,
				      struct place *place);
