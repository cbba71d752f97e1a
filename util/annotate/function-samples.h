/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * The samples of one table of a histogram, by function and offset. It starts zeroed, and holds
 * while the session's locations do.
 */
#pragma once

#include "profile/hist.h"

struct spot {
	u64 binary, start; /* together they tell one function from another */
	u64 offset;
	u32 location, member;
	struct weight weight;
};

struct hot_function {
	const struct spot *first, *end;
	u64 period; /* of the table's leader */
};

struct spots {
	const struct hist *hist;
	u32 event;
	VEC(struct spot) all;
	VEC(struct hot_function) functions; /* the hottest first */
};

#define AUTO_SPOTS GUARD(spots__free)

/* With @name, only the functions that are called so. */
void spots__collect(struct spots *spots, const struct hist *hist, u32 event, const char *name);
/* The function that a location with a symbol is in. It may have no spots. */
struct hot_function spots__function_of(const struct spots *spots, u32 location);
void spots__free(struct spots *spots);
