/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * Joins a split unit to its skeleton unit. libdw joins them only when it opens the .dwo file
 * itself, by the name in the skeleton, so it is given a copy of the skeleton with another name.
 */
#pragma once

#include "dwarf/internal.h"

/* The split unit of a skeleton unit, from the file at the absolute path @dwo; or zeroed. */
Dwarf_Die skeleton__join(struct debuginfo *info, Dwarf_Die *original, const char *dwo);
