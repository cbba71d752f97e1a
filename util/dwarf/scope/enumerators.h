/* SPDX-License-Identifier: GPL-2.0-or-later */
/* The named values of an enum, and the constants that stand for them in Go. */
#pragma once

#include "dwarf/internal.h"
#include "elf/type.h"

/* Appends nothing for any other type. */
void enumerators__read(struct debuginfo *info, Dwarf_Die *type, enumerator_vec *enumerators);
