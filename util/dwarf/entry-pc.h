/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Where a function, or an inlined copy of one, is entered. */
#pragma once

#include "dwarf/internal.h"

bool die__entry(struct debuginfo *info, Dwarf_Die *die, u64 *address);
