/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * Changes inside the cache. Folders are reached from the root and never through a link, so that
 * nothing in the cache, and no name given to us, leads a change outside it.
 */
#pragma once

#include "cache/cache.h"

/* Opens ROOT/@path, creating what is missing if @create. */
struct error *folder__open(const struct cache *cache, const char *path, bool create, int *fd);

/* What to put in a file: @bytes, which the descriptor also holds unless it is -1. */
struct contents {
	struct cursor bytes;
	int fd;
	mode_t mode;
	const struct elf_file *source; /* if it is set, it must not change while it is copied */
};

/* These replace @name in one step. */
struct error *folder__put_file(int folder, const char *name, struct contents contents);
struct error *folder__put_link(int folder, const char *name, const char *target);
/* Gives one more name to a file that we wrote. Not every file system can. */
bool folder__share_file(int folder, const char *name, int fd);

#define FOLDER_DRAFT ".draft-"

/* A name that starts with FOLDER_DRAFT, and that nothing else has. The caller frees it. */
char *folder__unique_name(void);
/* Removes a file, a link or a whole tree. Returns false with errno set. */
bool folder__remove(int folder, const char *name);
void folder__empty(int folder);
