/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * File operations inside the cache. Directories are opened from the root with O_NOFOLLOW, so that
 * no symlink and no name from outside can direct a write out of the cache.
 */
#pragma once

#include "cache/cache.h"

/* Opens ROOT/@path, creating what is missing if @create. */
struct error *cache_dir__open(const struct cache *cache, const char *path, bool create, int *fd);

/* What to put in a file: @bytes, which the descriptor also holds unless it is -1. */
struct file_contents {
	struct cursor bytes;
	int fd;
	mode_t mode;
	const struct elf_file *source; /* if it is set, it must not change while it is copied */
};

/* These replace @name atomically. */
struct error *cache_dir__put_file(int dir, const char *name, struct file_contents contents);
struct error *cache_dir__put_link(int dir, const char *name, const char *target);
/* Makes a hard link to a file that we wrote. Not every file system can. */
bool cache_dir__share_file(int dir, const char *name, int fd);

#define CACHE_TEMP_PREFIX ".draft-"

/* A name that starts with CACHE_TEMP_PREFIX, and that nothing else has. The caller frees it. */
char *cache_dir__temp_name(void);
/* Removes a file, a link or a whole tree. Returns false with errno set. */
bool cache_dir__remove(int dir, const char *name);
void cache_dir__empty(int dir);

/*
 * Updates the mtime of an entry's directory, which pruning goes by. @entry is a path from the root,
 * or NULL.
 */
void cache__mark_used(const struct cache *cache, const char *entry);
