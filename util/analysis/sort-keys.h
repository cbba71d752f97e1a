/* SPDX-License-Identifier: GPL-2.0-or-later */
/* The value of an option such as --sort: a list of keys, each from a fixed set of names. */
#pragma once

#include "base/error.h"
#include "base/vec.h"

/* Appends the index in @names, which ends with NULL, of each item of @list. */
struct error *sort_keys__parse(const char *option, const char *list, const char *const *names,
			       int_vec *keys);

/* Sorts @count rows of @size bytes, the largest @value of each key first. Ties keep their order. */
void sort_keys__sort(const int_vec *keys, void *rows, size_t count, size_t size,
		     u64 (*value)(const void *row, int key));

/* For rows that have only one order. */
#define ONE_SORT_KEY (&(const int_vec){ (int[]){ 0 }, 1, 1 })
