/* SPDX-License-Identifier: GPL-2.0-or-later */
/* From a spec to its sites: chooses among the searches in this directory, and runs them. */
#pragma once

#include "probe/sites/site-finder.h"

/*
 * The sites are sorted by probe point, and may have a ->reject_reason. The error's code is ENOENT
 * if the target has nothing of that name.
 */
struct error *site_search__find(struct site_finder *finder, site_vec *sites);
