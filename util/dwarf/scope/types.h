/* SPDX-License-Identifier: GPL-2.0-or-later */
/* DWARF's types, as struct type. */
#pragma once

#include "dwarf/internal.h"
#include "elf/type.h"

/* The type that @die's DW_AT_type names. */
struct type die__type(struct debuginfo *info, Dwarf_Die *die);
/* The type that @die itself describes. */
struct type die__as_type(struct debuginfo *info, Dwarf_Die *die);
enum passing type__passing(const struct type *type);
/* With @by_member, the language gives each member of a struct a register of its own. */
bool type__is_packed_in_register(const struct type *type, bool by_member);
