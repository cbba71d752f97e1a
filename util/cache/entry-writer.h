/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * Writing given files into an entry, and linking it. Storing what is there already succeeds, and
 * marks it as used.
 */
#pragma once

#include "cache/cache.h"

/* Stores text or an image that came from no file, replacing any there is under that name. */
struct error *cache__store_bytes(const struct cache *cache, const char *origin,
				 const struct build_id *id, const char *file, struct cursor bytes);

/* A .dwp or .dwo file, and its name in an entry. */
struct entry_part {
	const char *name, *path;
};

/* What belongs in one entry. All of it is borrowed, and one of the first two is needed. */
struct entry_files {
	const struct elf_file *binary, *debug;
	VEC(struct entry_part) parts;
	struct build_id shared; /* of the dwz file that the DWARF needs, if any */
	bool replace;		/* a stored binary that holds as much as this one */
	/* If set, names of one file share a copy. It is -1 for the first, and the caller closes it.
	 */
	int *copy;
};

/*
 * Stores the files, with the binary's SDT markers, for the absolute path @origin. A stored file is
 * replaced by one that holds more; see links.h. A debug file alone joins the entry of its build, if
 * there is one.
 */
struct error *cache__store_files(const struct cache *cache, const char *origin,
				 const struct entry_files *files);
