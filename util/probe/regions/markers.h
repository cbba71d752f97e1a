/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * When it optimises, gcc marks each copy of a statement, and of the start of an inlined call, in
 * the line table. A marker takes no room, so one just before a label has the address of the code
 * after it, which other paths reach too.
 */
#pragma once

#include "probe/regions/region.h"

/* These move a site whose marker lies before a label to the instruction before, or give it a flaw.
 */
void markers__place_entry(const struct region *region, struct site *site);
void markers__place_line(const struct region *region, const statement_vec *markers,
			 const struct statement *marker, struct site *site);

/*
 * Appends the copies of the first statement of the region's function, if one can follow another
 * with no entry between, as it does when recursion has become a loop.
 */
void markers__find_repeated_start(const struct region *region, const site_vec *entries,
				  u64_vec *addresses);
/* Whether the marker at @node only ends a macro whose work is done. @others has the line's other
 * markers. */
bool markers__is_trailing(const struct region *region, const u32_vec *others, u32 node);
/* Says why the markers of a line that jumps or loops, now at @starts, would miscount it; or returns
 * NULL. */
const char *markers__check_line(const struct region *region, const struct statement *marker,
				const u32_vec *starts);
