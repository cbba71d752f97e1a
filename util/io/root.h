/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Resolves paths with a directory as their root, as chroot would: for --symfs and for containers.
 */
#pragma once

#include "base/buf.h"
#include "base/error.h"

/* The names of a file. All are absolute; the owner frees them. */
struct located_file {
	char *inner; /* from the root, and free of links */
	char *outer; /* the same, as it is opened from here */
	/* The other paths from the root that led to it through symlinks, each with its terminator.
	 */
	struct buf aliases;
};

#define AUTO_LOCATED GUARD(located_file__free)

#define located_file__for_each_alias(alias, file)                         \
	for (const char *alias = (file)->aliases.data;                    \
	     alias && alias < (file)->aliases.data + (file)->aliases.len; \
	     alias += strlen(alias) + 1)

/*
 * Resolves the absolute @path under @root, which may be NULL. With @may_be_gone, what does not
 * exist of the path is taken as it is written. Returns 0 or an errno value.
 */
int root__locate(const char *root, const char *path, bool may_be_gone, struct located_file *file);
/* Just the path that opens it, which the caller frees; NULL if it cannot be resolved. */
char *root__resolve(const char *root, const char *path);
/* What follows @root in a path of this machine that leads through it, or NULL. */
const char *root__inner_path(const char *root, const char *outer);

/* Fails unless @root, the value of --symfs, is NULL or a directory. */
struct error *root__check(const char *root);
/*
 * The absolute path under @root that a user means, which the caller frees. @typed may lead through
 * the root, or start from it, or from the current directory's counterpart in it.
 */
char *root__typed_path(const char *root, const char *typed);
void located_file__free(struct located_file *file);
