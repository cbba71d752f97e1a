/* SPDX-License-Identifier: GPL-2.0-or-later */
/* A function's instructions as text, with what they refer to named. It starts zeroed. */
#pragma once

#include "annotate/options.h"
#include "arch/code.h"
#include "resolve/resolver.h"

#define NO_LOCATION UINT32_MAX

struct assembly_line {
	u64 address; /* as the file that the code came from has it */
	u32 location, size;
	u32 target; /* the location that it jumps to or calls, or NO_LOCATION */
	u8 flow;
	bool is_jump_target; /* from within the function */
	int direction;	     /* of a jump within the function: 1 forwards, -1 backwards; else 0 */
	const char *text;
};

struct assembly {
	VEC(struct assembly_line) lines;
	struct arena arena;
};

/* For the function that the location @id is in, which must have a symbol. */
struct error *assembly__read(struct assembly *assembly, struct resolver *resolver, u32 id,
			     const struct annotation_options *options);
void assembly__free(struct assembly *assembly);
