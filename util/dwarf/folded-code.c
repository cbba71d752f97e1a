// SPDX-License-Identifier: GPL-2.0-or-later
#include "dwarf/folded-code.h"

#include "base/text.h"
#include "dwarf/line-program.h"
#include "dwarf/units.h"

static bool is_linked_by_mold(const struct elf_file *file)
{
	struct cursor comments = elf_file__section(file, ".comment");

	for (const char *comment; (comment = cursor__string(&comments));)
		if (starts_with(comment, "mold "))
			return true;
	return false;
}

/* @owners has the offset of a unit, plus one, by the start of each sequence so far. */
static void add_unit(struct debuginfo *info, Dwarf_Die *unit, struct hashmap *owners)
{
	AUTO_VEC u64_vec starts = {};
	u64 offset = dwarf_dieoffset(unit);

	line_program__list_sequences(info, unit, &starts);
	vec__for_each(start, &starts) {
		u64 owner = hashmap__get(owners, *start);

		hashmap__set(owners, *start, offset + 1);
		if (!owner)
			continue;
		hashmap__set(&info->folded_starts, *start, true);
		hashmap__set(&info->folded_units, owner - 1, true);
		hashmap__set(&info->folded_units, offset, true);
	}
}

static void find_folded(struct debuginfo *info)
{
	AUTO_HASHMAP struct hashmap owners = {};
	Dwarf_Die die;
	u8 type;

	if (info->knows_folded)
		return;
	info->knows_folded = true;
	if (!is_linked_by_mold(info->file))
		return;
	/* Type units and partial ones only borrow the line table of another. */
	for (Dwarf_CU *cu = NULL; units__next(info->dwarf, &cu, &type, &die);)
		if (type == DW_UT_compile || type == DW_UT_skeleton)
			add_unit(info, &die, &owners);
}

bool folded_code__is_at(struct debuginfo *info, u64 address)
{
	find_folded(info);
	return hashmap__get(&info->folded_starts, address);
}

bool folded_code__is_in_unit(struct debuginfo *info, u64 offset)
{
	find_folded(info);
	return hashmap__get(&info->folded_units, offset);
}
