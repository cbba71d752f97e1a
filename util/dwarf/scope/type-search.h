/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Finds a type by its name, for a cast. A name may have the last of its namespaces. */
#pragma once

#include "dwarf/scope/scope.h"

/* Looks in the unit of @scope. */
bool type_search__in_unit(const struct scope *scope, enum type_keyword keyword, const char *name,
			  struct type *type);
/* Returns 0, 1, or 2 if the name has definitions that differ in their size or their members. */
int type_search__everywhere(struct debuginfo *info, enum type_keyword keyword, const char *name,
			    struct type *type);
