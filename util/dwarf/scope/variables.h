/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Which variables a scope can see. */
#pragma once

#include "dwarf/scope/scope.h"

/* Appends the parameters in order, then the locals, and with @globals the unit's variables. */
void scope__variables(const struct scope *scope, bool globals, variable_vec *variables);
/*
 * Looks from the innermost block outwards. @symbols is how many variables of that name the symbol
 * table has: with none the other units are not searched, and with several their statics do not
 * count.
 */
bool scope__find_variable(const struct scope *scope, const char *name, size_t symbols,
			  struct variable *variable);
const char *scope__linkage_name(const struct variable *variable);
