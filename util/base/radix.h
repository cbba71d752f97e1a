/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Radix sort by a 64-bit key, for arrays on which qsort() is too slow. */
#pragma once

#include "base/vec.h"

struct radix_item {
	u64 key;
	size_t index; /* into the caller's array */
};

typedef VEC(struct radix_item) radix_item_vec;

/* Equal keys keep their order. */
void radix__sort(radix_item_vec *items);
/* The same for words whose upper half is their key. */
void radix__sort_by_upper_half(u64_vec *words);
