/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * Which entry is a binary's, where different files have one build-id. The first of them at a path
 * has perf's entry, ORIGIN/BUILD-ID, and each later one ORIGIN/CACHE_VARIANTS/HASH/BUILD-ID.
 * Entries are given as paths from the root.
 */
#pragma once

#include "base/text.h"
#include "cache/cache.h"
#include "elf/digest.h"

/* These append the entries of a build-id: those for one path, or all, which is slow. */
void variants__at(const struct cache *cache, const char *origin, const struct build_id *id,
		  struct arena *arena, string_vec *entries);
void variants__anywhere(const struct cache *cache, const struct build_id *id, struct arena *arena,
			string_vec *entries);

/* Whether an entry holds a file of another build than @binary. */
bool variants__conflict(const struct cache *cache, const char *entry, const struct build_id *id,
			const struct known_binary *binary);
/* The entry of a binary, preferring the linked one, or NULL. The caller frees it. */
char *variants__find(const struct cache *cache, const char *origin, const struct build_id *id,
		     const struct known_binary *binary);
/* The entry under @origin that a file has or is to get. The caller frees it. */
char *variants__place(const struct cache *cache, const char *origin, const struct elf_file *file);
