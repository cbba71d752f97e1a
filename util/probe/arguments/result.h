/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Where a function's result is when it returns. Messages complete a sentence that starts with it.
 */
#pragma once

#include "probe/arguments/variables.h"

#define RETURNS_NOTHING "the function returns nothing"

/* Fails if there is no result, or none that a probe could read. */
struct error *result__check(const struct variables *variables);
/* Finds @size bytes that lie @offset into it. Fails unless they are sure to be there. */
struct error *result__locate(const struct variables *variables, u64 offset, u64 size,
			     struct place *place);
