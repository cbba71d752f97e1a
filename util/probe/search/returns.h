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

/* The rest is shared with timed-returns.c. */

/* Says why probing the exits of @graph, which may be NULL, would miss returns; or returns NULL. */
const char *returns__check_exits(struct site_finder *finder, const struct flow_graph *graph);
/* Appends the return addresses of the calls of a function, and says whether those are all. */
bool returns__add_after_calls(struct site_finder *finder, const struct site *entry,
			      bool allows_joins, site_vec *sites);
/* The site that --uretprobe asks for, which may be rejected. */
struct site *returns__add_uretprobe(struct site_finder *finder, const struct site *copy,
				    site_vec *sites);
