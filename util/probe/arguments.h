/* SPDX-License-Identifier: GPL-2.0-or-later */
/* The arguments of a spec at each of its sites. */
#pragma once

#include "base/intern.h"
#include "probe/fetch.h"

/*
 * Fills @resolved with each site's arguments as tracefs takes them, each with a space before it.
 * This moves a site past the prologue if its values are not in place before that. A value that only
 * some sites have gets a warning, or an error if they are to be merged.
 */
struct error *arguments__resolve(struct probe_target *target, const struct probe_spec *spec,
				 site_vec *sites, const struct probe_options *options,
				 struct arena *arena, const char **resolved);
