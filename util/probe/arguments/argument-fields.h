/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Adds the fields of one argument to those of a site, under names that no other has. */
#pragma once

#include "probe/arguments/fields.h"

/* Errors are as for argument__resolve(), and leave @fields as they were. */
struct error *argument_fields__add(struct fields *fields, const struct variables *variables,
				   const struct probe_argument *argument, bool at_return,
				   struct arena *arena);
