/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * Finds the exits of an inlined copy. It has no return instruction, so it counts as having returned
 * once its last side effect has run.
 */
#pragma once

#include "probe/regions/region.h"

/*
 * Appends sites that fire once for each run of the region that @entries begin, unless it is left by
 * an exception.
 */
void inlined_exits__find(const struct region *region, const site_vec *entries, site_vec *sites);
