/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * Checks gcc's statement markers against the start candidates, since gcc loses and misplaces
 * markers as it copies and merges code.
 */
#pragma once

#include "probe/regions/region.h"

enum agreement {
	MARKERS_AGREE,
	MARKERS_ARE_MISSING, /* a copy of the code has none; use starts__find() */
	MARKERS_CONFLICT,
};

#define CONFLICTING_MARKERS "the compiler's marks for it do not fit the paths through its code"

enum agreement marker_check__compare(struct region *region, const u32_vec *marked);
