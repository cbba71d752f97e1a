/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * Runs a unit's line program, once; the debuginfo owns the rows. libdw sorts the rows of code that
 * the linker dropped in among the others, where nothing tells them apart. Here they are left out.
 */
#pragma once

#include "dwarf/internal.h"

/* @unit may be NULL. */
struct line_table unit__lines(struct debuginfo *info, struct unit *unit);
