/* SPDX-License-Identifier: GPL-2.0-or-later */
/* The slowest calls of a run, in bounded memory. It starts zeroed. */
#pragma once

#include "base/vec.h"

#define SLOWEST_CALLS_MAX 10000

struct slow_call {
	u64 time, duration;
	char *json; /* owned */
};

struct slowest_calls {
	VEC(struct slow_call) kept;
	u64 count;    /* of all, kept or not */
	u64 shortest; /* that a call can take and still be among them */
};

/* Counts a call, and tells whether it is worth adding. */
bool slowest_calls__count(struct slowest_calls *calls, u64 duration);
void slowest_calls__add(struct slowest_calls *calls, struct slow_call call);
/* Leaves at most SLOWEST_CALLS_MAX, the slowest first. */
void slowest_calls__trim(struct slowest_calls *calls);
void slowest_calls__free(struct slowest_calls *calls);
