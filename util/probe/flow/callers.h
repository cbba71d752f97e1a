/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Finds the calls of, and the jumps into, a function of a program. */
#pragma once

#include "probe/flow/flow-graph.h"

struct caller {
	u64 function; /* the start of the function, or of the part, that it is in */
	u64 address, next;
	u8 flow;
};

typedef VEC(struct caller) caller_vec;

/*
 * Appends the direct calls of, and jumps to, the function at @entry. Returns whether those are sure
 * to be all: nothing takes its address, and no other file can name it.
 */
bool callers__find(struct target_code *code, u64 entry, caller_vec *callers);
/* Whether another function jumps into the middle of this one, as assembly may. */
bool callers__enter_midway(struct target_code *code, const struct flow_graph *graph);
