/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * The paths that a unit's DIEs and line rows mean by their file numbers. The debuginfo owns them.
 */
#pragma once

#include "dwarf/internal.h"

struct file_names {
	size_t count;
	const char *paths[];
};

const struct file_names *file_names__of(struct debuginfo *info, Dwarf_CU *cu);

static inline const char *file_names__at(const struct file_names *names, u64 number)
{
	return number < names->count ? names->paths[number] : NULL;
}

/* The file that DW_AT_decl_file or DW_AT_call_file names, or NULL. */
const char *die__file(struct debuginfo *info, Dwarf_Die *die, unsigned int attribute);
