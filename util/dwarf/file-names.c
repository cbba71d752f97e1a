// SPDX-License-Identifier: GPL-2.0-or-later
#include "dwarf/file-names.h"

#include "dwarf/die.h"
#include "dwarf/line-header.h"

static const char *join(struct arena *arena, const char *dir, const char *name)
{
	char *path = arena__alloc(arena, strlen(dir) + strlen(name) + 2);

	stpcpy(stpcpy(stpcpy(path, dir), "/"), name);
	return path;
}

const struct file_names *file_names__of(struct debuginfo *info, Dwarf_CU *cu)
{
	struct file_names *names = hashmap__get_pointer(&info->file_names, (uintptr_t)cu);
	GUARD(line_header__free) struct line_header header = {};
	Dwarf_Die unit;

	if (names)
		return names;
	if (dwarf_cu_die(cu, &unit, NULL, NULL, NULL, NULL, NULL, NULL))
		line_header__read(&header, &unit);
	names = arena__alloc(&info->arena,
			     sizeof(*names) + header.files.len * sizeof(*names->paths));
	vec__for_each(file, &header.files)
		names->paths[names->count++] = file->name && file->dir && *file->name != '/' ?
						       join(&info->arena, file->dir, file->name) :
						       file->name;
	hashmap__set_pointer(&info->file_names, (uintptr_t)cu, names);
	return names;
}

const char *die__file(struct debuginfo *info, Dwarf_Die *die, unsigned int attribute)
{
	Dwarf_Attribute found;
	u64 number;

	if (!die__file_attribute(die, attribute, &found) || dwarf_formudata(&found, &number))
		return NULL;
	return file_names__at(file_names__of(info, found.cu), number);
}
