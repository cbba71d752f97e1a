// SPDX-License-Identifier: GPL-2.0-or-later
#include "elf/module.h"

#include "base/text.h"

/* In struct module the name follows a state and a list head, each padded to pointers. */
static struct error *name_from_this_module(const struct elf_file *file, const char **name)
{
	size_t pointer = file->header.e_ident[EI_CLASS] == ELFCLASS64 ? 8 : 4;

	*name = cursor__string_at(elf_file__section(file, ".gnu.linkonce.this_module"),
				  3 * pointer);
	if (!*name || !**name)
		return error__new("%s is not a kernel module: it has no module name inside",
				  file->path);
	return NULL;
}

/* The kernel knows a module by the name compiled into it, whatever its file is called. */
struct error *module__read_name(const struct elf_file *file, const char **name)
{
	struct cursor modinfo = elf_file__section(file, ".modinfo");

	for (const char *entry; (entry = cursor__string(&modinfo));)
		if (skip_prefix(entry, "name=", name))
			return NULL;
	return name_from_this_module(file, name);
}

static size_t suffix_length(const char *path)
{
	static const char *const suffixes[] = { ".ko", ".ko.gz", ".ko.xz", ".ko.zst" };

	for (size_t i = 0; i < ARRAY_SIZE(suffixes); i++)
		if (ends_with(path, suffixes[i]))
			return strlen(suffixes[i]);
	return 0;
}

bool module__is_path(const char *path)
{
	return suffix_length(path);
}

char *module__name_from_path(const char *path)
{
	const char *base = path__base(path);
	bool bracketed = *base == '[' && ends_with(base, "]");
	char *name = bracketed ? xstrndup(base + 1, strlen(base) - 2) :
				 xstrndup(base, strlen(base) - suffix_length(base));

	for (char *dash = name; (dash = strchr(dash, '-'));)
		*dash = '_';
	return name;
}

bool module__is_sized_by_loader(const char *section)
{
	return starts_with(section, ".plt") || starts_with(section, ".init.plt") ||
	       starts_with(section, ".stubs") || ends_with(section, ".ftrace_trampoline");
}

bool module__can_unload(const struct elf_file *file)
{
	struct cursor modinfo = elf_file__section(file, ".modinfo");

	for (const char *entry; (entry = cursor__string(&modinfo));)
		if (starts_with(entry, "vermagic="))
			return strstr(entry, " mod_unload");
	return true;
}
