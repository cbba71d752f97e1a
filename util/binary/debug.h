/* SPDX-License-Identifier: GPL-2.0-or-later */
/* A binary's debug information, found by cache/search.h. It starts zeroed and owns all it opens. */
#pragma once

#include "cache/search.h"
#include "dwarf/debuginfo.h"
#include "dwarf/scope/index.h"
#include "io/file.h"
#include "io/mapping.h"

struct debug {
	struct debuginfo *info;
	struct elf_file *file, *shared; /* the first is NULL if the binary holds its own DWARF */
	struct name_index index;
	struct mapping stored_index;
	struct buf built_index;
};

/*
 * @binary is the search's, or NULL. The error's code is ENOENT if there is no debug information,
 * and then its message lists the paths tried and the package to install.
 */
struct error *debug__open(struct debug *debug, struct search *search, struct elf_file *binary);
/* Finds the dwz file that the DWARF in @file needs, if it needs one. The caller closes it. */
struct error *debug__find_shared(const struct search *search, const struct elf_file *file,
				 struct elf_file **shared);
/* Maps the cached index of functions, or builds and caches it. The search's cache may be NULL. */
void debug__load_index(struct debug *debug, const struct search *search);
void debug__close(struct debug *debug);
