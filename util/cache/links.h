/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Which of the entries of one build its link leads to: never one that hides a richer. */
#pragma once

#include "cache/cache.h"

/* What a file or an entry gives, as bits. */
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

static inline bool content_flags__cover(int these, int those)
{
	return !(those & ~these);
}

/* Links @entry if it gives more than the one that is linked, or with @on_a_tie as much. */
struct error *links__offer(const struct cache *cache, const struct build_id *id, const char *entry,
			   bool on_a_tie);
/* Removes the links that lead to @entry, and says whether there were any. */
bool links__withdraw(const struct cache *cache, const struct build_id *id, const char *entry);

/* The path of a file of an entry, which the caller frees, or NULL if it is not there. */
char *cache__find(const struct cache *cache, const struct build_id *id, const char *file);
