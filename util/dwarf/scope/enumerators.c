// SPDX-License-Identifier: GPL-2.0-or-later
#include "dwarf/scope/enumerators.h"

#include "base/text.h"
#include "dwarf/die.h"
#include "dwarf/units.h"

struct constant_search {
	const char *type_name;
	enumerator_vec *found;
};

/* Only these forms have a sign: gcc writes 200 in one byte even for a signed enum. */
static void add(Dwarf_Die *die, const char *name, enumerator_vec *enumerators)
{
	Dwarf_Attribute attribute;
	Dwarf_Sword with_sign = 0;
	Dwarf_Word value = 0;

	if (!name || !dwarf_attr(die, DW_AT_const_value, &attribute))
		return;

	bool is_signed =
		attribute.form == DW_FORM_sdata || attribute.form == DW_FORM_implicit_const;

	if (!(is_signed ? dwarf_formsdata(&attribute, &with_sign) :
			  dwarf_formudata(&attribute, &value)))
		vec__push(enumerators, { name, is_signed ? (u64)with_sign : value });
}

/* A constant counts only in its type's package, whose name it starts with. */
static bool take_constant(Dwarf_Die *die, void *context)
{
	const struct constant_search *search = context;
	size_t package = strrchr(search->type_name, '.') + 1 - search->type_name;
	const char *name = dwarf_tag(die) == DW_TAG_constant ? dwarf_diename(die) : NULL;
	Dwarf_Die type;

	if (name && !strncmp(name, search->type_name, package) &&
	    die__reference(die, DW_AT_type, &type) &&
	    streq(dwarf_diename(&type) ?: "", search->type_name))
		add(die, name + package, search->found);
	return false;
}

/* Whether most values follow another, as iota makes them. Those of time.Duration are units. */
static bool are_consecutive(const enumerator_vec *constants)
{
	size_t followers = 0;

	vec__for_each(constant, constants) {
		bool follows = false;

		vec__for_each(other, constants)
			follows |= other->value + 1 == constant->value;
		followers += follows;
	}
	return followers && followers * 2 >= constants->len;
}

static void read_go_constants(struct debuginfo *info, Dwarf_Die *type, enumerator_vec *enumerators)
{
	AUTO_VEC enumerator_vec constants = {};
	struct constant_search search = { dwarf_diename(type) ?: "", &constants };
	Dwarf_Die unit;

	if (!strchr(search.type_name, '.') || !dwarf_diecu(type, &unit, NULL, NULL) ||
	    dwarf_srclang(&unit) != DW_LANG_Go)
		return;

	AUTO_FREE char *package =
		xstrndup(search.type_name, strrchr(search.type_name, '.') - search.type_name);

	for (Dwarf_CU *cu = NULL; units__next(info->dwarf, &cu, NULL, &unit);)
		if (streq(dwarf_diename(&unit) ?: "", package))
			units__search(&unit, take_constant, &search);
	if (are_consecutive(&constants))
		vec__for_each(constant, &constants)
			vec__push(enumerators, *constant);
}

void enumerators__read(struct debuginfo *info, Dwarf_Die *type, enumerator_vec *enumerators)
{
	if (dwarf_tag(type) == DW_TAG_base_type)
		read_go_constants(info, type, enumerators);
	if (dwarf_tag(type) != DW_TAG_enumeration_type)
		return;
	die__for_each_child(child, type)
		if (dwarf_tag(&child) == DW_TAG_enumerator)
			add(&child, dwarf_diename(&child), enumerators);
}
