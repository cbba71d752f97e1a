/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Where Zig's line tables give an instruction to a line that does not run it. */
#pragma once

#include "dwarf/attribution.h"

/* Corrects what attribution__find() has found. It leaves other languages alone. */
void zig__correct_attribution(const struct scope *scope, const struct code *code,
			      struct attribution *all);
