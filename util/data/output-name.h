/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * The name of a new recording, and what becomes of the one that had it. A writer holds a lock on
 * its file, so that other runs can tell that it is still being written.
 */
#pragma once

#include "io/new-file.h"

/* Whether @path is a folder with a recording in it. */
bool output_name__is_folder(const char *path);
/* Follows the links at the end of @path, whose target need not exist. The caller frees *@target. */
struct error *output_name__resolve(const char *path, char **target);
/* Gives @file the name @path, or with @in_folder puts it in a new folder of that name. */
struct error *output_name__take(const char *path, struct new_file *file, bool in_folder);
/* For a file that is finished: takes the name back if a later run took it, or if it was deleted. */
struct error *output_name__take_back(const char *path, int fd, bool in_folder);
