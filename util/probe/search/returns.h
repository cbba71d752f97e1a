/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * Return probes in programs. A uretprobe replaces the return address, which breaks exceptions,
 * fibers and Go, and it stops counting 64 calls deep. So plain uprobes go on the return
 * instructions.
 */
#pragma once

#include "probe/sites/site-finder.h"

/*
 * @copies has the entries of one function's out-of-line copies, and the exits of its inlined ones.
 */
void returns__place(struct site_finder *finder, const struct site *copies, size_t count,
		    site_vec *sites);
