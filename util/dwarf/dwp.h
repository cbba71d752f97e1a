/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * A .dwp file, into which a program's .dwo files have been packed. elfutils reads those only from
 * 0.191 on, so each unit that is wanted is made into a .dwo file again, in memory.
 */
#pragma once

#include "dwarf/internal.h"

struct dwp;

/* NULL if there is no package that can be read at @path. */
struct dwp *dwp__open(const char *path);
/* @package may be NULL. */
void dwp__close(struct dwp *package);
/* A hash of its index, which has the ids of all its units. */
u64 dwp__id(const struct dwp *package);
/* Makes the .dwo file of the unit with this id, for the caller to close. -1 if there is none. */
int dwp__extract(const struct dwp *package, u64 id, bool is_64_bit);
