/* SPDX-License-Identifier: GPL-2.0-or-later */
/* The sites that fire once each time that a source line runs. */
#pragma once

#include "probe/search/line-range.h"
#include "probe/sites/site-finder.h"

/* It stops early when there are too many. */
void line_sites__find(struct site_finder *finder, const struct line_range *range,
		      const u32_vec *lines, site_vec *sites);
