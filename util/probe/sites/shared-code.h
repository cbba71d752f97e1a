/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Detects identical code folding, after which a probe would count the calls of two functions. */
#pragma once

#include "probe/sites/site-finder.h"

/* These return a reason to reject the site, in the target's arena, or NULL. */

/* Whether a linker or a compiler has folded another function into the site's host. */
const char *shared_code__check_host(struct site_finder *finder, const struct site *site);
/* Whether gcc has merged the site's function with another. */
const char *shared_code__check_icf(struct site_finder *finder, const struct site *site);
/* Whether a copy of @function was in a function that the linker has folded into another. */
const char *shared_code__check_dropped(struct site_finder *finder,
				       const struct indexed_function *function);
