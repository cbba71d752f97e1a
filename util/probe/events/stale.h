/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * Detects persistent probes whose program or module has been rebuilt, and resolves their specs
 * again for one run. The struct starts zeroed and owns the strings of the new definitions.
 */
#pragma once

#include "probe/events/metadata.h"

struct stale_events {
	const struct cache *cache;
	const int_vec *pids;   /* NULL, or the only processes that are measured */
	bool sees_any_process; /* such as one that still runs a file which has been replaced */

	VEC(struct resolution) resolutions;
	struct arena arena;
};

/*
 * Checks the event of @probe, and gives the build that it will be used on, which is zeroed if
 * unknown. For a stale one it appends an event to @defs, or fails if there can be none.
 */
struct error *stale_events__check(struct stale_events *stale, const struct registry *registry,
				  const struct registered_probe *probe, struct probe_defs *defs,
				  struct probe_build *build);
void stale_events__free(struct stale_events *stale);

/* Why another tool's uprobe cannot have been made for this file, in @arena, or NULL. */
const char *stale__check_site(struct probe_target *target, const struct registered_probe *probe,
			      struct arena *arena);
