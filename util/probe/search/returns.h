/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * Return probes in programs. The kernel's own replaces the return address, which breaks exceptions,
 * fibers and Go, and stops counting 64 calls deep. So the instructions that return are probed.
 */
#pragma once

#include "probe/sites/site-finder.h"

/* @copies has the entries of one function's out-of-line copies, and the exits of its inlined ones.
 */
void returns__place(struct site_finder *finder, const struct site *copies, size_t count,
		    site_vec *sites);
