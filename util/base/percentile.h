/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Exact percentiles, without sorting. */
#pragma once

#include "base/vec.h"

/* The least value that @percent of all do not exceed, or 0 if there are none. It reorders them. */
u64 percentile(u64_vec *values, unsigned int percent);
