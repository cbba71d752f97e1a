// SPDX-License-Identifier: GPL-2.0-or-later
#include "dwarf/scope/ranges.h"

#include <errno.h>

#include "dwarf/die.h"
#include "dwarf/scope/internal.h"
#include "dwarf/scope/location.h"

/* The function, unless one of the blocks inside it declares the variable. */
static Dwarf_Die declaring_block(const struct scope *scope, const Dwarf_Die *variable)
{
	for (u32 i = scope->function + 1; i < scope->depth; i++) {
		Dwarf_Die block = scope->dies[i];

		die__for_each_child(child, &block)
			if (child.addr == variable->addr)
				return block;
	}
	return scope->dies[scope->function];
}

/* The last byte is asked, since a prologue may not have stored the variable by the first. */
static void add_range(const struct scope *scope, const struct variable *variable, u64 start,
		      u64 end, variable_range_vec *ranges)
{
	const struct scope *there = start < end ? scope__at(scope, end - 1, false) : NULL;
	struct place place;

	if (!there)
		return;

	AUTO_ERROR struct error *err = scope__locate(there, variable, 0, 1, &place);

	if (err ? err->code == EAGAIN :
		  place.in_memory || !place.offset || place.base == BASE_CONSTANT)
		vec__push(ranges, { start, end });
}

static void add_locations(const struct scope *scope, const struct variable *variable,
			  Dwarf_Die *die, struct variable_range within, variable_range_vec *ranges)
{
	Dwarf_Addr base, start, end;
	Dwarf_Attribute attribute;
	ptrdiff_t next = 0;
	Dwarf_Op *ops;
	size_t count;

	if (!dwarf_attr_integrate(die, DW_AT_location, &attribute) ||
	    attribute.form == DW_FORM_block1)
		return add_range(scope, variable, within.start, within.end, ranges);
	while ((next = dwarf_getlocations(&attribute, next, &base, &start, &end, &ops, &count)) > 0)
		add_range(scope, variable, max(start, within.start), min(end, within.end), ranges);
}

static int compare_starts(const void *left, const void *right)
{
	const struct variable_range *a = left, *b = right;

	return compare(a->start, b->start);
}

void scope__variable_ranges(const struct scope *scope, const struct variable *variable,
			    variable_range_vec *ranges)
{
	Dwarf_Addr base, start, end;
	Dwarf_Die die;
	size_t kept = 0;

	memcpy(&die, variable->handle, sizeof(die));

	Dwarf_Die block = declaring_block(scope, &die);

	for (ptrdiff_t next = 0; (next = dwarf_ranges(&block, next, &base, &start, &end)) > 0;)
		add_locations(scope, variable, &die, (struct variable_range){ start, end }, ranges);
	vec__sort(ranges, compare_starts);
	vec__for_each(range, ranges) {
		if (kept && range->start <= ranges->items[kept - 1].end)
			ranges->items[kept - 1].end = max(ranges->items[kept - 1].end, range->end);
		else
			ranges->items[kept++] = *range;
	}
	ranges->len = kept;
}
