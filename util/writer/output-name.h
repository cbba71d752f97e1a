/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * Gives a new recording its file name, and rotates the previous one to NAME.old. A writer holds
 * flock() on its file, so that other runs can tell that it is still being written.
 */
#pragma once

#include "io/new-file.h"

/* Whether @path is a directory with a recording in it. */
bool output_name__is_directory(const char *path);
/*
 * Follows the symlinks at the end of @path, whose target need not exist. The caller frees *@target.
 */
struct error *output_name__resolve(const char *path, char **target);
/* Gives @file the name @path, or with @in_dir puts it in a new directory of that name. */
struct error *output_name__publish(const char *path, struct new_file *file, bool in_dir);
/* For a file that is finished: takes the name back if a later run took it, or if it was deleted. */
struct error *output_name__reclaim(const char *path, int fd, bool in_dir);
