/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * The symlinks under .build-id. Where a build-id has several entries, its link is moved only to one
 * that has all that the linked one has.
 */
#pragma once

#include "cache/cache.h"

/* Content flags: what a file or an entry holds. */
enum {
	HAS_SYMBOLS = 1,
	HAS_DWARF = 2,
	HAS_CODE = 4,
	EXISTS = 8
};

int content_flags__of_file(const struct elf_file *file);
/* @entry is a path from the root. */
int content_flags__of_stored(const struct cache *cache, const char *entry, const char *file);
int content_flags__of_entry(const struct cache *cache, const char *entry);

static inline bool content_flags__cover(int flags, int wanted)
{
	return !(wanted & ~flags);
}

/* Links @entry if it holds more than the linked one, or with @if_equal the same. */
struct error *links__update(const struct cache *cache, const struct build_id *id, const char *entry,
			    bool if_equal);
/* Removes the links that lead to @entry, and says whether there were any. */
bool links__remove(const struct cache *cache, const struct build_id *id, const char *entry);

/* The path of a file of an entry, which the caller frees, or NULL if it is not there. */
char *cache__find(const struct cache *cache, const struct build_id *id, const char *file);
