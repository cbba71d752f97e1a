/* SPDX-License-Identifier: GPL-2.0-or-later */
/* A growable array of any type. It starts zeroed and owns its array, not what items point to. */
#pragma once

#include "base/common.h"

#define VEC(type)                     \
	struct {                      \
		type *items;          \
		size_t len, capacity; \
	}

typedef VEC(const char *) string_vec;
typedef VEC(int) int_vec;
typedef VEC(u32) u32_vec;
typedef VEC(u64) u64_vec;

/* The array comes first in every VEC, so freeing a pointer frees a vector. */
#define AUTO_VEC AUTO_FREE

#define vec__reserve(vec, count)                                                     \
	do {                                                                         \
		if (unlikely((vec)->capacity < (count))) {                           \
			(vec)->capacity = max((vec)->capacity * 2 + 8, (count));     \
			(vec)->items = xreallocarray((vec)->items, (vec)->capacity,  \
						     sizeof(typeof(*(vec)->items))); \
		}                                                                    \
	} while (0)

/* Appends an item and gives its address, which holds until the vector next grows. */
#define vec__push(vec, ...)                                  \
	({                                                   \
		typeof(*(vec)->items) pushed_ = __VA_ARGS__; \
		vec__reserve(vec, (vec)->len + 1);           \
		(vec)->items[(vec)->len] = pushed_;          \
		&(vec)->items[(vec)->len++];                 \
	})

/* Lengthens a vector with zeroed items. */
#define vec__resize(vec, count)                                                 \
	do {                                                                    \
		size_t wanted_ = (count);                                       \
		vec__reserve(vec, wanted_ + 1);                                 \
		memset((vec)->items + (vec)->len, 0,                            \
		       (wanted_ - (vec)->len) * sizeof(typeof(*(vec)->items))); \
		(vec)->len = wanted_;                                           \
	} while (0)

#define vec__last(vec) (&(vec)->items[(vec)->len - 1])

#define vec__for_each(item, vec)                         \
	for (typeof(*(vec)->items) *item = (vec)->items; \
	     item && (size_t)(item - (vec)->items) < (vec)->len; item++)

#define vec__sort(vec, comparison)                                                     \
	do {                                                                           \
		if ((vec)->len > 1)                                                    \
			qsort((vec)->items, (vec)->len, sizeof(typeof(*(vec)->items)), \
			      comparison);                                             \
	} while (0)

#define vec__free(vec)                            \
	do {                                      \
		free((vec)->items);               \
		(vec)->items = NULL;              \
		(vec)->len = (vec)->capacity = 0; \
	} while (0)

/* Whether a vector of numbers or pointers holds @value. */
#define vec__contains(vec, value)                                        \
	({                                                               \
		size_t at_ = 0;                                          \
		while (at_ < (vec)->len && (vec)->items[at_] != (value)) \
			at_++;                                           \
		at_ < (vec)->len;                                        \
	})
