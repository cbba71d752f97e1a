/* SPDX-License-Identifier: GPL-2.0-or-later */
/* An assembler's operand, as the note of an SDT marker has it. */
#pragma once

#include "arch/arch.h"
#include "arch/place.h"
#include "base/arena.h"

/* Returns false for one that a probe cannot fetch. A symbol's name is put in @arena. */
bool operand__parse(const struct arch *arch, const char *text, struct arena *arena,
		    struct place *place);
