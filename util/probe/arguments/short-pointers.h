/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * The kernel loads 8 bytes for a pointer even in a 32-bit program, so a probe can follow one only
 * from a register. A function's probe therefore moves on to where the function has loaded it, and
 * reads there what was true at the entry. Failing that, a temporary probe defers the fetch.
 */
#pragma once

#include "probe/arguments/variables.h"
#include "probe/sites/site-finder.h"

/* Whether a fetch of @type, which may be NULL, from @place has to load such a pointer. */
bool short_pointers__are_loaded(const struct probe_target *target, const struct place *place,
				const char *type);
/* Moves @site to its next instruction, if each call gets there once. Else returns false. */
bool short_pointers__advance(struct site_finder *finder, struct site *site);
/* Turns a place at the entry into the same at a site that has been advanced, if there is one. */
bool short_pointers__forward(const struct variables *variables, struct place *place);
