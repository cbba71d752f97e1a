/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * Finds where each run of a region starts, from the code alone. This is for compilers that emit no
 * statement markers, and describe all the copies in an unrolled loop as one.
 */
#pragma once

#include "probe/regions/region.h"

/*
 * Appends sites like @model, or one with a ->reject_reason. With @recurses, the compiler has turned
 * the function's recursion into a loop. Returns whether one run may directly follow another.
 */
bool starts__find(struct region *region, const struct site *model, bool recurses, site_vec *sites);
