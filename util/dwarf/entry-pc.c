// SPDX-License-Identifier: GPL-2.0-or-later
#include "dwarf/entry-pc.h"

#include "dwarf/die.h"
#include "elf/symtab.h"

static bool starts_part(struct debuginfo *info, u64 address)
{
	AUTO_VEC raw_symbol_vec symbols = {};

	if (!info->has_parts)
		symtab__read(info->file, SHT_SYMTAB, &symbols);
	info->has_parts = true;
	vec__for_each(symbol, &symbols)
		if (symtab__is_part_name(symbol->name))
			hashmap__set(&info->parts, symbol->address, true);
	return hashmap__get(&info->parts, address);
}

/* gcc lists the entry's range first. LLVM's order is arbitrary, so NAME.cold ranges are skipped. */
static bool find_first_piece(struct debuginfo *info, Dwarf_Die *die, u64 *address)
{
	Dwarf_Addr base, start, end;
	ptrdiff_t next = dwarf_ranges(die, 0, &base, address, &end);
	Dwarf_Die unit;

	if (next <= 0 || dwarf_tag(die) != DW_TAG_subprogram ||
	    strncmp(die__string(dwarf_diecu(die, &unit, NULL, NULL), DW_AT_producer) ?: "", "GNU",
		    3) == 0)
		return next > 0;
	while ((next = dwarf_ranges(die, next, &base, &start, &end)) > 0 &&
	       starts_part(info, *address))
		*address = start;
	return true;
}

bool die__entry(struct debuginfo *info, Dwarf_Die *die, u64 *address)
{
	/* With DW_AT_ranges, DW_AT_low_pc is only a base. BOLT does not update DW_AT_entry_pc. */
	bool is_stated = !dwarf_hasattr(die, DW_AT_ranges) ||
			 (dwarf_hasattr(die, DW_AT_entry_pc) && !info->is_from_bolt);

	if (info->is_from_bolt && dwarf_hasattr(die, DW_AT_high_pc))
		return dwarf_lowpc(die, address) == 0;
	return (is_stated && dwarf_entrypc(die, address) == 0) ||
	       find_first_piece(info, die, address);
}
