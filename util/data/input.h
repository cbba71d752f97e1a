/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Where a recording's bytes come from. */
#pragma once

#include <sys/stat.h>

#include "base/error.h"

#define INPUT_DEFAULT "perf.data"
#define INPUT_NAMED "-i " INPUT_DEFAULT

/*
 * For a command that names no recording: "-" if one is on standard input, else INPUT_DEFAULT. It
 * waits for the end of a pipe, and a copy takes the place of one with a recording. Messages give
 * @way_out, such as INPUT_NAMED, as the way to ignore standard input.
 */
struct error *input__choose(const char *way_out, const char **path);
/* Whether writing @path would replace the recording @input, or with NULL one that may be chosen. */
bool input__is_at(const char *input, const char *path);
/* Gives a descriptor that can be mapped, and the status of what @path names. */
struct error *input__open(const char *path, bool force, int *fd, struct stat *st);
