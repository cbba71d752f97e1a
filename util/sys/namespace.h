/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Resolves paths in the mount namespace of another process. */
#pragma once

#include "base/error.h"

/* The two names of a file. Both are absolute and free of links; the owner frees them. */
struct located_file {
	char *inner; /* as that process would name it */
	char *outer; /* which opens it from here */
};

#define AUTO_LOCATED GUARD(located_file__free)

/*
 * Resolves @path in the mount namespace of @pid, or in ours if that is 0. With @may_be_gone, what
 * no longer exists of the path is taken as it is written.
 */
struct error *namespace__locate(int pid, const char *path, bool may_be_gone,
				struct located_file *file);
void located_file__free(struct located_file *file);
