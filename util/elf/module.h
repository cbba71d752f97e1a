/* SPDX-License-Identifier: GPL-2.0-or-later */
/* The names of kernel modules, and what their files say of loading. */
#pragma once

#include "elf/file.h"

/* The name compiled into a module. It points into the file. */
struct error *module__read_name(const struct elf_file *file, const char **name);
/* Whether a path ends in .ko, with or without a compression suffix. */
bool module__is_path(const char *path);
/* The name that a module's path or "[name]" suggests, which the caller frees. */
char *module__name_from_path(const char *path);
/* Whether the loader gives a section of this name its size, as it does to a table of stubs. */
bool module__is_sized_by_loader(const char *section);
/* False if it was built for a kernel without CONFIG_MODULE_UNLOAD. */
bool module__can_unload(const struct elf_file *file);
