/* SPDX-License-Identifier: GPL-2.0-or-later */
/* A value that is spread over several places has a piece of its location expression for each. */
#pragma once

#include "dwarf/internal.h"
#include "dwarf/scope/scope.h"

/*
 * Narrows the *@count operations at *@ops to the piece that holds @size bytes from *@offset on, and
 * makes that an offset into the piece. *@count becomes 0 if those bytes are nowhere.
 */
struct error *pieces__select(const struct scope *scope, const struct type *type, Dwarf_Op **ops,
			     size_t *count, u64 *offset, u64 size);
