/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Adding a binary to the cache with all that belongs to it, and adding kallsyms. */
#pragma once

#include "cache/entry-writer.h"
#include "cache/search.h"

struct store_options {
	/*
	 * Also take what is too slow to copy for each recording: the debug file of a kernel or a
	 * module, and .dwp and .dwo files. What is missing of them gets a warning.
	 */
	bool in_full;
	const char *path; /* where to look for its debug files from, if not from its origin */
	bool replace;	  /* as in struct entry_files */
	int *copy;	  /* the same */
	u64_vec *inodes;  /* if it is set, it gets file__key() of each debug file that is used */
};

/*
 * Stores a binary, or a debug file, that has the absolute path @origin under the root of @paths.
 * Its separate debug file goes into its entry, and a dwz file into one of its own.
 */
struct error *cache__store_elf(const struct search_paths *paths, const char *origin,
			       const struct elf_file *binary, struct store_options options);
/* Stores the running kernel's kallsyms, unless there is a copy. One from any boot will do. */
struct error *cache__store_kallsyms(const struct cache *cache, const struct build_id *id);
