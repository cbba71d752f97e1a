/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * Formats locations and fetches for kprobe_events and uprobe_events, so that they hold wherever the
 * code is loaded.
 */
#pragma once

#include "probe/arguments/fetch.h"

/* Appends the location of a probe. The error's code is ENXIO if the site's code cannot run. */
struct error *tracefs_syntax__location(struct probe_target *target, const struct site *site,
				       struct buf *out);
/* Appends how to fetch a value at a site, without its name and type. */
struct error *tracefs_syntax__fetch(struct probe_target *target, const struct site *site,
				    const struct fetch *fetch, struct buf *out);
