// SPDX-License-Identifier: GPL-2.0-or-later
/* Stepping through units, and finding the other half of one that is split. */
#include "dwarf/internal.h"

#include <elfutils/libdwelf.h>
#include <sys/stat.h>

#include "base/file.h"
#include "base/text.h"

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

static bool is_special(const char *path)
{
	struct stat st;

	return stat(path, &st) == 0 && (!S_ISREG(st.st_mode) || file__is_kernel_interface(path));
}

/* libdw opens a .dwo file itself, and would wait for ever on a FIFO. These are where it looks. */
static bool is_safe_to_seek(const struct debuginfo *info, Dwarf_Die *skeleton, const char *name)
{
	AUTO_ARENA struct arena arena = {};
	AUTO_FREE char *real = realpath(info->file->path, NULL);
	const char *beside = path__folder(&arena, real ?: info->file->path);
	const char *folder = die__string(skeleton, DW_AT_comp_dir) ?: "";

	if (*name == '/')
		return !is_special(name);
	return !is_special(arena__printf(&arena, "%s/%s", beside, name)) &&
	       !is_special(arena__printf(&arena, "%s/%s/%s", *folder == '/' ? "" : beside, folder,
					 name));
}

static Dwarf_Die find_in_package(struct debuginfo *info, Dwarf_Die *skeleton)
{
	Dwarf_Die *split = hashmap__get_pointer(&info->packed_units, (uintptr_t)skeleton->cu);

	if (!split) {
		split = arena__alloc(&info->arena, sizeof(*split));
		*split = skeleton__find_in_package(info, skeleton);
		hashmap__set_pointer(&info->packed_units, (uintptr_t)skeleton->cu, split);
	}
	return *split;
}

Dwarf_Die units__contents(struct debuginfo *info, Dwarf_Die *unit)
{
	Dwarf_Die split = {};
	u8 type = 0;

	dwarf_cu_info(unit->cu, NULL, &type, NULL, NULL, NULL, NULL, NULL);
	if (type != DW_UT_skeleton)
		return *unit;

	const char *name =
		die__string(unit, DW_AT_dwo_name) ?: die__string(unit, DW_AT_GNU_dwo_name);

	if (info->package)
		split = find_in_package(info, unit);
	if (!split.addr && name && is_safe_to_seek(info, unit, name))
		dwarf_cu_info(unit->cu, NULL, NULL, NULL, &split, NULL, NULL, NULL);
	if (split.addr && !units__need_shared_file(dwarf_cu_getdwarf(split.cu)))
		return split;
	info->missing = name ?: "a .dwo file";
	return *unit;
}

bool unit__is_from_zig(struct unit *unit)
{
	return starts_with(die__string(&unit->contents, DW_AT_producer) ?: "", "zig ");
}
