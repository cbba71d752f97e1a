/* SPDX-License-Identifier: GPL-2.0-or-later */
/* The addresses at which a variable has a location. */
#pragma once

#include "dwarf/scope/scope.h"

struct variable_range {
	u64 start, end;
};

typedef VEC(struct variable_range) variable_range_vec;

/*
 * Fills @ranges with those in which a probe can fetch a local variable of @scope, sorted and with
 * neighbours joined.
 */
void scope__variable_ranges(const struct scope *scope, const struct variable *variable,
			    variable_range_vec *ranges);
