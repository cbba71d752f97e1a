/* SPDX-License-Identifier: GPL-2.0-or-later */
/* The sites that fire once for each call of one copy of a function, inlined or not. */
#pragma once

#include "probe/sites/site-finder.h"

/*
 * @copies are the copies of one function, each as a site at the entry that its symbol or its debug
 * information gives. This appends the sites for their entries; for a return probe, it appends the
 * exits of the inlined ones, and the others as they are.
 */
void function_sites__find(struct site_finder *finder, const struct site *copies, size_t count,
			  site_vec *sites);
