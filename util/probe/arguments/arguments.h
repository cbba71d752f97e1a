/* SPDX-License-Identifier: GPL-2.0-or-later */
/* The arguments of a spec at each of its sites. */
#pragma once

#include "probe/sites/site-finder.h"

/*
 * Sets each site's ->arguments, in @arena. This moves a site if its values are in place only a
 * little later. The sites of one event must have the same fields, so a probe point is rejected if
 * only some of its sites have a value, unless the options allow that.
 */
struct error *arguments__resolve(struct site_finder *finder, site_vec *sites, struct arena *arena);
/* The names and types in a site's ->arguments, in @arena. */
const char *arguments__signature(const char *arguments, struct arena *arena);
