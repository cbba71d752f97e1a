/* SPDX-License-Identifier: GPL-2.0-or-later */
/* An inlined copy has no return instruction. It has returned once its last anchor has run. */
#pragma once

#include "probe/regions/region.h"

/* Appends sites that fire once for each run of the region that @entries begin, unless it is left by
 * an exception. */
void inlined_exits__find(const struct region *region, const site_vec *entries, site_vec *sites);
