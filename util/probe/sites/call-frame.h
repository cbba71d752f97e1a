/* SPDX-License-Identifier: GPL-2.0-or-later */
/* The hidden values of spec/call-step.h, as each site has to fetch them. */
#pragma once

#include "probe/sites/site-finder.h"

/*
 * Appends them to the arguments of each site that has a ->step. Any other is a return probe's, and
 * gets them as its ->frame. A site whose frame cannot be found is rejected.
 */
void call_frame__add_fetches(struct site_finder *finder, site_vec *sites, struct arena *arena);
