/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * Functions that mold has folded into one. It keeps only one of their symbols, so all that tells is
 * that several sequences of the line tables start there. The first call reads all of those.
 */
#pragma once

#include "dwarf/debuginfo.h"

/* Whether the function that starts at @address is also the code of another. */
bool folded_code__is_at(struct debuginfo *info, u64 address);
/* Whether the unit whose DIE is at @offset has such a function. */
bool folded_code__is_in_unit(struct debuginfo *info, u64 offset);
