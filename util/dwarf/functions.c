// SPDX-License-Identifier: GPL-2.0-or-later
#include "dwarf/functions.h"

#include "dwarf/die-scanner.h"

static int compare_ranges(const void *a, const void *b)
{
	return compare(((const struct function_range *)a)->start,
		       ((const struct function_range *)b)->start);
}

void unit__read_ranges(struct debuginfo *info, struct unit *unit)
{
	struct die_scanner scanner = {};
	struct function_range range;
	Dwarf_Addr base;

	if (unit->has_ranges)
		return;
	unit->has_ranges = true;
	die_scanner__run(&scanner, &unit->contents);
	vec__for_each(offset, &scanner.functions) {
		if (!dwarf_offdie(scanner.dwarf, *offset, &range.die) ||
		    dwarf_tag(&range.die) != DW_TAG_subprogram)
			continue;
		for (ptrdiff_t next = 0;
		     (next = dwarf_ranges(&range.die, next, &base, &range.start, &range.end)) > 0;)
			if (debuginfo__is_code(info, range.start) && range.end > range.start)
				vec__push(&unit->ranges, range);
	}
	unit->parents = scanner.parents;
	scanner.parents = (struct hashmap){};
	die_scanner__free(&scanner);
	vec__sort(&unit->ranges, compare_ranges);
}

static int compare_with_range(const void *key, const void *item)
{
	const struct function_range *range = item;
	u64 address = *(const u64 *)key;

	return address < range->start ? -1 : address >= range->end;
}

Dwarf_Die *unit__function_at(struct debuginfo *info, struct unit *unit, u64 address)
{
	if (!unit)
		return NULL;
	unit__read_ranges(info, unit);

	struct function_range *range =
		unit->ranges.len ? bsearch(&address, unit->ranges.items, unit->ranges.len,
					   sizeof(*range), compare_with_range) :
				   NULL;

	return range ? &range->die : NULL;
}
