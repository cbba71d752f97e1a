/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Turns a variable's DWARF location expression into a place that a probe can fetch from. */
#pragma once

#include "arch/place.h"
#include "dwarf/scope/scope.h"

/*
 * Finds @size bytes that lie @offset into a variable. The message completes a sentence that starts
 * with the variable's name. The code is EAGAIN if the prologue has yet to store it, and ENOENT for
 * a global that is only declared here, whose symbol is scope__linkage_name().
 */
struct error *scope__locate(const struct scope *scope, const struct variable *variable, u64 offset,
			    u64 size, struct place *place);
