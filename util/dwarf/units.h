/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Compilation units, whole or split. The debuginfo owns each that has been looked up. */
#pragma once

#include "dwarf/internal.h"

/* The unit whose DIE is at @offset, or NULL. */
struct unit *debuginfo__unit(struct debuginfo *info, u64 offset);
/* Steps to the next unit that can be read. *@cu starts as NULL, and @type may be NULL. */
bool units__next(Dwarf *dwarf, Dwarf_CU **cu, u8 *type, Dwarf_Die *die);
/* The split unit of a skeleton unit; else the unit itself, with a missing .dwo noted. */
Dwarf_Die units__contents(struct debuginfo *info, Dwarf_Die *unit);
/* Whether it has a .gnu_debugaltlink. Without dwarf_setalt(), libdw opens any file of that name. */
bool units__need_shared_file(Dwarf *dwarf);
bool unit__is_from_zig(struct unit *unit);

/* As debuginfo__search(), in one unit. */
bool units__search(Dwarf_Die *unit, bool (*visit)(Dwarf_Die *die, void *context), void *context);
/* Calls @visit on the children of every unit, and of their namespaces, until it returns true. */
bool debuginfo__search(struct debuginfo *info, bool (*visit)(Dwarf_Die *die, void *context),
		       void *context);
