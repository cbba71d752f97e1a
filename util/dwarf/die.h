/* SPDX-License-Identifier: GPL-2.0-or-later */
/* The children and the attributes of a DIE. */
#pragma once

#include "base/buf.h"
#include "dwarf/internal.h"

#define die__for_each_child(child, parent)                                                 \
	for (Dwarf_Die child, *more_ = dwarf_child(parent, &child) ? NULL : &child; more_; \
	     more_ = dwarf_siblingof(&child, &child) ? NULL : &child)

static inline bool die__is_function(Dwarf_Die *die)
{
	return dwarf_tag(die) == DW_TAG_subprogram || dwarf_tag(die) == DW_TAG_inlined_subroutine;
}

static inline bool die__is_block(Dwarf_Die *die)
{
	int tag = dwarf_tag(die);

	return tag == DW_TAG_lexical_block || tag == DW_TAG_try_block || tag == DW_TAG_catch_block;
}

/* Appends "SCOPE::" for each scope around the DIE at @offset. @parents is a die_scanner's. */
void die__add_scopes(Dwarf *dwarf, const struct hashmap *parents, u64 offset, struct buf *name);

/* These look through abstract origins and specifications. */
bool die__number(Dwarf_Die *die, unsigned int attribute, u64 *value);
bool die__flag(Dwarf_Die *die, unsigned int attribute);
const char *die__string(Dwarf_Die *die, unsigned int attribute);
bool die__reference(Dwarf_Die *die, unsigned int attribute, Dwarf_Die *target);

/* Finds DW_AT_decl_file or DW_AT_call_file, which a DIE may leave to those around it. */
bool die__file_attribute(Dwarf_Die *die, unsigned int attribute, Dwarf_Attribute *found);

/* Whether functions may be declared inside types and namespaces in this unit. */
bool unit__has_nested_functions(Dwarf_Die *unit);
