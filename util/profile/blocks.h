/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * The cycles of basic blocks, for diff -c cycles and report --total-cycles. A block runs from the
 * target of one branch of a branch stack to the next branch, which has its cycles.
 */
#pragma once

#include "replay/session.h"

/* How many measurements --cycles-hist draws. */
#define BLOCK_HISTORY 8

struct block_cycles {
	u64 count, sum;
	u16 first[BLOCK_HISTORY];
};

struct block {
	u32 event, start, end; /* the last two are locations in one function */
	struct block_cycles cycles;
};

typedef VEC(struct block) block_vec;

/* Replays the session. It fails if that has no cycles of all branches. @totals, unless it is NULL,
 * gets each event's cycles, in functions or not. */
struct error *blocks__read(block_vec *blocks, struct session *session, u64 *totals);

void block_cycles__add(struct block_cycles *to, const struct block_cycles *from);

/* In whole cycles. There must be a measurement. */
static inline s64 block_cycles__mean(const struct block_cycles *cycles)
{
	return (s64)(cycles->sum / cycles->count);
}

/*
 * Takes the distance between the first measurements of two sides, one by one. Appends the standard
 * error of those as a share of their mean, and a bar for each; or nothing if they are all 0.
 */
void block_cycles__draw(const struct block_cycles *old, const struct block_cycles *new,
			struct buf *out);
