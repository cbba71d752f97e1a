/* SPDX-License-Identifier: GPL-2.0-or-later */
/* The sites that time the calls of a function: its entries and its ends, with their values. */
#pragma once

#include "probe/sites/site-finder.h"

/*
 * The arguments of the finder's spec that read $retval are fetched at the returns, and the others
 * at the entries. The sites are checked, and sorted by probe point.
 */
struct error *timed_sites__find(struct site_finder *finder, struct arena *arena, site_vec *sites);
/*
 * Where several probes share an address, the kernel runs the newest first. Sites are to be placed
 * in the order of this number.
 */
u32 timed_sites__placing_order(const struct site *site);
