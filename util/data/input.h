/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Where a recording's bytes come from. */
#pragma once

#include <sys/stat.h>

#include "base/error.h"

#define INPUT_DEFAULT "perf.data"
#define INPUT_NAMED "-i " INPUT_DEFAULT

/*
 * For a command that names no recording: "-" if one is on standard input, else INPUT_DEFAULT. A
 * pipe is read to its end, and a copy takes its place. Messages give @way_out, such as INPUT_NAMED,
 * as the way to ignore the pipe.
 */
struct error *input__choose(const char *way_out, const char **path);
/* Gives a descriptor that can be mapped, and the status of what @path names. */
struct error *input__open(const char *path, bool force, int *fd, struct stat *st);
