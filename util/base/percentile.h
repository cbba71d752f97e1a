/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Exact percentiles, without sorting. */
#pragma once

#include "base/vec.h"

/*
 * Finds, for each of @count ascending @percents, the least value that this share of all do not
 * exceed; or 0 if there are none. It reorders the values.
 */
void percentiles(u64_vec *values, const unsigned int *percents, u64 *found, size_t count);
