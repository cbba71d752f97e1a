/* SPDX-License-Identifier: GPL-2.0-or-later */
/* The source lines in the JIT_CODE_DEBUG_INFO records of a jitdump. */
#pragma once

#include "base/arena.h"
#include "binary/jitdump.h"

struct jit_line {
	u64 offset; /* in the code */
	u32 number, index;
	const char *file;
};

typedef VEC(struct jit_line) jit_line_vec;

/* What holds for all such records of one file. */
struct jit_debug_info {
	u64 bias; /* by how much the addresses are too high */
	bool is_from_v8;
	u32 shared_lengths; /* bit N: several of V8's scripts have a short name of N bytes */
};

struct jit_debug_info jit_debug_info__of(struct cursor dump);
/*
 * Fills the empty @lines for the code of @load, by offset, from the @body of the record before it.
 * Their files are in @arena. Returns false, with none, if the record is damaged or for other code.
 */
bool jit_debug_info__parse(const struct jit_debug_info *info, struct cursor body,
			   const struct jitdump_record *load, struct arena *arena,
			   jit_line_vec *lines);
