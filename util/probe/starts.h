/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * Where each run of a region starts, worked out from the code alone. This is for compilers that do
 * not mark it: they describe all the copies that unrolling makes as one.
 */
#pragma once

#include "probe/region.h"

/*
 * Appends sites like @model, or one with a flaw. With @recurses, the compiler has turned calls of
 * the function to itself into a loop. Returns whether a run may follow another at once.
 */
bool starts__find(struct region *region, const struct site *model, bool recurses, site_vec *sites);

enum agreement {
	MARKERS_AGREE,
	MARKERS_ARE_MISSING, /* some copy of the code has none, so starts__find() knows better */
	MARKERS_CONFLICT,
};

#define CONFLICTING_MARKERS "the compiler's marks for it do not fit the paths through its code"

/* Holds gcc's markers, which are at these nodes, against the code. */
enum agreement starts__compare(struct region *region, const u32_vec *marked);
