/* SPDX-License-Identifier: GPL-2.0-or-later */
/* From a spec with a line number or a source pattern to its lines, and then to their sites. */
#pragma once

#include "probe/sites/site-finder.h"

/* The sites of FUNC:LINE, FILE:LINE or a pattern. It stops early when there are too many. */
struct error *line_spec__find_sites(struct site_finder *finder, site_vec *sites);
