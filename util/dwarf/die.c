// SPDX-License-Identifier: GPL-2.0-or-later
#include "dwarf/die.h"

/* Zig's own back end names the file only on the outermost type, which this attribute leads to. */
#define ZIG_PARENT 0x2ccd

static bool is_from_zig(Dwarf_Die *die)
{
	Dwarf_Die unit;

	return dwarf_srclang(dwarf_diecu(die, &unit, NULL, NULL)) == LANGUAGE_ZIG;
}

bool die__number(Dwarf_Die *die, unsigned int attribute, u64 *value)
{
	Dwarf_Attribute found;

	return dwarf_formudata(dwarf_attr_integrate(die, attribute, &found), value) == 0;
}

bool die__flag(Dwarf_Die *die, unsigned int attribute)
{
	Dwarf_Attribute found;
	bool value;

	return dwarf_formflag(dwarf_attr_integrate(die, attribute, &found), &value) == 0 && value;
}

const char *die__string(Dwarf_Die *die, unsigned int attribute)
{
	Dwarf_Attribute found;

	return dwarf_formstring(dwarf_attr_integrate(die, attribute, &found));
}

bool die__reference(Dwarf_Die *die, unsigned int attribute, Dwarf_Die *target)
{
	Dwarf_Attribute found;

	return dwarf_formref_die(dwarf_attr_integrate(die, attribute, &found), target);
}

bool die__file_attribute(Dwarf_Die *die, unsigned int attribute, Dwarf_Attribute *found)
{
	Dwarf_Die holder = *die;

	for (int depth = 0; !dwarf_attr_integrate(&holder, attribute, found); depth++)
		if (attribute != DW_AT_decl_file || depth == SCOPE_MAX_DEPTH ||
		    !die__reference(&holder, ZIG_PARENT, &holder) || !is_from_zig(&holder))
			return false;
	return true;
}

bool unit__has_nested_functions(Dwarf_Die *unit)
{
	int language = dwarf_srclang(unit);

	return language != DW_LANG_C && language != DW_LANG_C89 && language != DW_LANG_C99 &&
	       language != DW_LANG_C11;
}

void die__add_scopes(Dwarf *dwarf, const struct hashmap *parents, u64 offset, struct buf *name)
{
	Dwarf_Die scopes[SCOPE_MAX_DEPTH];
	size_t depth = 0;

	while (depth < SCOPE_MAX_DEPTH && (offset = hashmap__get(parents, offset)) &&
	       dwarf_offdie(dwarf, offset, &scopes[depth]))
		depth++;
	while (depth--) {
		const char *unnamed = dwarf_tag(&scopes[depth]) == DW_TAG_namespace ?
					      "(anonymous namespace)" :
					      "{unnamed type}";

		buf__printf(name, "%s::", dwarf_diename(&scopes[depth]) ?: unnamed);
	}
}
