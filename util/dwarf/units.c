// SPDX-License-Identifier: GPL-2.0-or-later
#include "dwarf/units.h"

#include <elfutils/libdwelf.h>
#include <sys/mman.h>
#include <unistd.h>

#include "base/text.h"
#include "dwarf/die.h"
#include "dwarf/sections.h"
#include "dwarf/split-units.h"

/* How many unit headers are read before the pages that they lie in are given back. */
#define HEADERS_PER_DROP 128

bool units__next(Dwarf *dwarf, Dwarf_CU **cu, u8 *type, Dwarf_Die *die)
{
	/* libdw gives a cleared DIE for a unit of a version or type that it does not know. */
	while (!dwarf_get_units(dwarf, *cu, cu, NULL, type, die, NULL))
		if (die->addr)
			return true;
	return false;
}

bool units__need_shared_file(Dwarf *dwarf)
{
	const char *name;
	const void *id;

	return dwelf_dwarf_gnu_debugaltlink(dwarf, &name, &id) > 0;
}

Dwarf_Die units__contents(struct debuginfo *info, Dwarf_Die *unit)
{
	u8 type = 0;

	dwarf_cu_info(unit->cu, NULL, &type, NULL, NULL, NULL, NULL, NULL);
	if (type != DW_UT_skeleton)
		return *unit;

	Dwarf_Die split = split_units__find(info, unit);

	if (split.addr && !units__need_shared_file(dwarf_cu_getdwarf(split.cu)))
		return split;
	info->missing = split_units__dwo_name(unit) ?: "a .dwo file";
	return *unit;
}

bool unit__is_from_zig(struct unit *unit)
{
	return starts_with(die__string(&unit->contents, DW_AT_producer) ?: "", "zig ");
}

static void drop_pages(const struct debuginfo *info)
{
	struct cursor section = sections__get(info->dwarf, "info");
	const u8 *file = info->file->bytes.next;
	size_t page = getpagesize();

	/* Only a section that is still part of the mapped file can be read back in. */
	if (info->is_unpatched && section.next > file &&
	    section.next < file + info->file->bytes.left && (uintptr_t)file % page == 0 &&
	    section.left > 2 * page)
		madvise((void *)(section.next + -(uintptr_t)section.next % page),
			section.left - 2 * page, MADV_DONTNEED);
}

/*
 * To find a DIE, libdw reads the header of every unit before it, and the kernel maps 64 KiB around
 * each. For a vmlinux that would make 200 MB resident.
 */
static void list_units_to(struct debuginfo *info, u64 offset)
{
	Dwarf_Die die;

	for (unsigned int count = 1; info->listed_to < offset; count++) {
		if (!units__next(info->dwarf, &info->last_listed, NULL, &die)) {
			info->listed_to = UINT64_MAX;
			return;
		}
		info->listed_to = dwarf_dieoffset(&die);
		if (count % HEADERS_PER_DROP == 0)
			drop_pages(info);
	}
}

struct unit *debuginfo__unit(struct debuginfo *info, u64 offset)
{
	struct unit *unit = hashmap__get_pointer(&info->units, offset);
	Dwarf_Die die;

	if (unit)
		return unit;
	list_units_to(info, offset);
	if (!dwarf_offdie(info->dwarf, offset, &die))
		return NULL;
	unit = arena__alloc(&info->arena, sizeof(*unit));
	unit->die = die;
	unit->contents = units__contents(info, &die);
	hashmap__set_pointer(&info->units, offset, unit);
	return unit;
}

static bool search_children(Dwarf_Die *parent, bool (*visit)(Dwarf_Die *die, void *context),
			    void *context, int depth)
{
	die__for_each_child(child, parent) {
		int tag = dwarf_tag(&child);

		if (visit(&child, context) ||
		    ((tag == DW_TAG_namespace || tag == DW_TAG_module) && depth < SCOPE_MAX_DEPTH &&
		     search_children(&child, visit, context, depth + 1)))
			return true;
	}
	return false;
}

bool units__search(Dwarf_Die *unit, bool (*visit)(Dwarf_Die *die, void *context), void *context)
{
	return search_children(unit, visit, context, 0);
}

bool debuginfo__search(struct debuginfo *info, bool (*visit)(Dwarf_Die *die, void *context),
		       void *context)
{
	Dwarf *sources[] = { info->dwarf, info->shared };
	Dwarf_Die die;

	for (size_t i = 0; i < ARRAY_SIZE(sources) && sources[i]; i++) {
		for (Dwarf_CU *cu = NULL; units__next(sources[i], &cu, NULL, &die);) {
			die = i ? die : units__contents(info, &die);
			if (search_children(&die, visit, context, 0))
				return true;
		}
	}
	return false;
}
