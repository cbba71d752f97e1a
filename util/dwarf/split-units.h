/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * Finds the units of a program that was built with -gsplit-dwarf, in .dwp and .dwo files. A unit is
 * known by its id, so no file of another build is used. The debuginfo owns what is found.
 */
#pragma once

#include "dwarf/internal.h"

void split_units__set_paths(struct debuginfo *info, const struct split_paths *paths);
/* The split unit of a skeleton unit; zeroed if it cannot be found. */
Dwarf_Die split_units__find(struct debuginfo *info, Dwarf_Die *skeleton);
/* The file that the compiler wrote it to, or NULL. */
const char *split_units__dwo_name(Dwarf_Die *skeleton);
void split_units__free(struct split_units *split);
