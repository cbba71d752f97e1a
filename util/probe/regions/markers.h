/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * gcc's statement markers. When it optimises, gcc adds an is_stmt row to the line table for each
 * copy of a statement, and for the start of each inlined call. A marker has no instruction, so one
 * just before a label has the address of the code after it, which other paths reach too.
 */
#pragma once

#include "probe/regions/region.h"

/* These move a site whose marker is before a label to the previous instruction, or reject it. */
void markers__place_entry(const struct region *region, struct site *site);
void markers__place_line(const struct region *region, const statement_vec *markers,
			 const struct statement *marker, struct site *site);

/*
 * Appends the copies of the first statement of the region's function, if one can follow another
 * with no entry between, as it does when recursion has become a loop.
 */
void markers__find_repeated_start(const struct region *region, const site_vec *entries,
				  u64_vec *addresses);
/*
 * Whether the marker at @node comes after all side effects of a macro. @others has the line's other
 * markers.
 */
bool markers__is_trailing(const struct region *region, const u32_vec *others, u32 node);
/*
 * Says why the markers of a line that jumps or loops, now at @starts, would miscount it; or returns
 * NULL.
 */
const char *markers__check_line(const struct region *region, const struct statement *marker,
				const u32_vec *starts);
