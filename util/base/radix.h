/* SPDX-License-Identifier: GPL-2.0-or-later */
/* A sort by integer key, for the arrays that are too long for qsort(). */
#pragma once

#include "base/vec.h"

struct keyed {
	u64 key;
	size_t index; /* of what has the key */
};

typedef VEC(struct keyed) keyed_vec;

/* Equal keys keep their order. */
void radix__sort(keyed_vec *items);
