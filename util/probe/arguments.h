/* SPDX-License-Identifier: GPL-2.0-or-later */
/* The arguments of a spec at each of its sites. */
#pragma once

#include "base/intern.h"
#include "probe/fetch.h"

/* What one site fetches. Its array and strings live in the arena that it was resolved with. */
struct arguments {
	struct fetch *fetches;
	size_t count;
	const char *text; /* for tracefs, each argument with a space before it */
};

/*
 * Fills @resolved, which has a member for each site. This moves a site past the prologue if its
 * values are not in place before that. A value that only some sites have is left out of the others
 * with a warning, unless @uniform.
 */
struct error *arguments__resolve(struct probe_target *target, const struct probe_spec *spec,
				 site_vec *sites, bool uniform, struct arena *arena,
				 struct arguments *resolved);
