/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * The kernel loads 8 bytes for a pointer even in a 32-bit program, so a uprobe can follow one only
 * from a register. A probe on a function's entry therefore moves forward to where the function has
 * loaded the pointer. If that fails, a temporary probe defers the fetch to a BPF program.
 */
#pragma once

#include "probe/arguments/variables.h"
#include "probe/sites/site-finder.h"

/* Whether a fetch of @type, which may be NULL, from @place has to load such a pointer. */
bool short_pointers__are_loaded(const struct probe_target *target, const struct place *place,
				const char *type);
/* Moves @site to its next instruction, if each call gets there once. Else returns false. */
bool short_pointers__advance(struct site_finder *finder, struct site *site);
/*
 * Translates a place at the entry to the advanced site. Returns false if the value is lost by then.
 */
bool short_pointers__forward(const struct variables *variables, struct place *place);
