/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * The search for a binary and for its debug file on this machine: in the cache, at its own path,
 * and under /usr/lib/debug. It returns only files of the wanted build, and notes where it looked.
 */
#pragma once

#include "base/buf.h"
#include "base/hashmap.h"
#include "cache/cache.h"
#include "elf/digest.h"

enum binary_kind {
	BINARY_USER,
	BINARY_KERNEL,
	BINARY_MODULE
};

/* Separate debug files that the user gave, wherever they are. The caller owns all of it. */
struct named_debug_files {
	struct hashmap by_id; /* by build_id__hash(): a struct named_debug_file */
	string_vec split;     /* the paths of .dwp and .dwo files */
};

struct named_debug_file {
	const char *path;
	const struct named_debug_file *next; /* with the same hash */
};

/* Where to look besides the standard directories. Any member may be NULL. */
struct search_paths {
	const struct cache *cache;
	const char *root; /* of all absolute paths, and of the links in them */
	const char *vmlinux, *kallsyms;
	const struct named_debug_files *named;
	bool stays_in_root; /* not even .dwo files are looked for outside it */
	bool ignores_vmlinux, ignores_modules;
};

/* The absolute path that an open file has under the root, if it lies there. The caller frees it. */
char *search_paths__origin(const struct search_paths *paths, const struct elf_file *file);

#define SYMFS_OPTION(root) \
	OPT_STRING(0, "symfs", root, "dir", "look for files as if this folder were the root")

struct search {
	const struct search_paths *paths; /* may be NULL */
	enum binary_kind kind;
	const char *path;	       /* where the binary is, or was */
	struct build_id id;	       /* if unknown, the file at ->path is not verified */
	const char *release;	       /* of the kernel, if known */
	const struct elf_file *binary; /* if the caller has it: it may name its debug file */
	struct digest digest;	       /* as recorded; may be zeroed */
	bool skips_advice; /* on what to install, which takes reading all packages' lists */

	struct buf tried; /* a line for each place, from the last search__find() */
	size_t conflicts; /* files of another build with the same build-id, in that search */
	bool saw_other_build;
	bool saw_other_debug_file; /* damaged or of another build, where ->binary's debug link leads
				    */
	bool saw_file;		   /* of this build, apart from ->binary */
};

#define AUTO_SEARCH GUARD(search__free)

enum need {
	NEED_CODE,
	NEED_SYMBOLS,
	NEED_DWARF,
	NEED_SHARED_DWARF
};

/* The first file on this machine that has what is needed, which the caller closes, or NULL. */
struct elf_file *search__find_local(struct search *search, enum need need);
/* Goes on with that search in the cache alone, once something has been added to it. */
struct elf_file *search__find_in_cache(struct search *search, enum need need);

/* The binary's entry in the cache, which the caller frees, or NULL. */
char *search__entry(const struct search *search);
void search__free(struct search *search);

typedef struct elf_file *search_function(struct search *search, enum need need);

/* The best separate debug file of ->binary, which the caller closes; NULL if it needs none. */
struct elf_file *search__find_debug_file(struct search *search, search_function *find);
