/* SPDX-License-Identifier: GPL-2.0-or-later */
/* The address ranges of a unit's out-of-line functions, which are read on first use. */
#pragma once

#include "dwarf/internal.h"

void unit__read_ranges(struct debuginfo *info, struct unit *unit);
/* The out-of-line function that holds @address, or NULL. @unit may be NULL. */
Dwarf_Die *unit__function_at(struct debuginfo *info, struct unit *unit, u64 address);
