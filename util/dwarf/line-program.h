/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * Runs a unit's line program, once; the debuginfo owns the rows. libdw sorts the rows of code that
 * the linker dropped in among the others, where nothing tells them apart. Here they are left out.
 */
#pragma once

#include "dwarf/internal.h"

/* @unit may be NULL. */
struct line_table unit__lines(struct debuginfo *info, struct unit *unit);
/* Appends the address at which each sequence starts, also where they overlap. */
void line_program__list_sequences(struct debuginfo *info, Dwarf_Die *unit, u64_vec *starts);
