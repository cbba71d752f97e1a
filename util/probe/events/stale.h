/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * Lasting events that no longer fit their program or module, and the definitions that a run uses in
 * their place. The renewals start zeroed and own those definitions' strings.
 */
#pragma once

#include "probe/events/metadata.h"

struct renewals {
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
struct error *renewals__check(struct renewals *renewals, const struct registry *registry,
			      const struct registered_probe *probe, struct probe_defs *defs,
			      struct probe_build *build);
void renewals__free(struct renewals *renewals);

/* Why a probe of another tool's cannot have been made for this file, in @arena, or NULL. */
const char *stale__check_site(struct probe_target *target, const struct registered_probe *probe,
			      struct arena *arena);
