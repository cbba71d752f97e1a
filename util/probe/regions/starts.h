/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * Where each run of a region starts, worked out from the code alone. This is for compilers that do
 * not mark it: they describe all the copies that unrolling makes as one.
 */
#pragma once

#include "probe/regions/region.h"

/*
 * Appends sites like @model, or one with a flaw. With @recurses, the compiler has turned calls of
 * the function to itself into a loop. Returns whether a run may follow another at once.
 */
bool starts__find(struct region *region, const struct site *model, bool recurses, site_vec *sites);
