/* SPDX-License-Identifier: GPL-2.0-or-later */
/* DWARF's types, as struct type. */
#pragma once

#include "dwarf/internal.h"
#include "elf/type.h"

/* The type that @die's DW_AT_type names. */
struct type die__type(struct debuginfo *info, Dwarf_Die *die);
/* With @by_member, the language gives each member of a struct a register of its own. */
bool type__is_packed_in_register(const struct type *type, bool by_member);
