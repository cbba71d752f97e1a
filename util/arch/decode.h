/* SPDX-License-Identifier: GPL-2.0-or-later */
/* From bytes to instructions, by capstone. Private to code.c. */
#pragma once

#include "arch/arch.h"
#include "arch/instruction.h"
#include "base/arena.h"
#include "base/cursor.h"
#include "base/error.h"

struct decoder {
	const struct arch *arch;
	struct arena *arena; /* for the instructions' text */
	bool skips_effects, intel_syntax;
};

/* Fails unless capstone can be loaded, in the version that kperf was compiled for. */
struct error *decoder__check(void);
/* Returns false, having appended nothing, if there is no capstone or it lacks the architecture. */
bool decoder__run(const struct decoder *decoder, struct cursor bytes, u64 address,
		  decoded_vec *decoded);
