/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Where a recording's bytes come from. */
#pragma once

#include <sys/stat.h>

#include "base/error.h"

#define INPUT_DEFAULT "perf.data"
#define INPUT_NAMED "-i " INPUT_DEFAULT

/*
 * For a command that names no recording: "-" if one is on standard input, else INPUT_DEFAULT. It
 * waits until a pipe ends or shows a recording, of which it takes nothing. Messages give
 * @way_out, such as INPUT_NAMED, as the way to ignore standard input.
 */
struct error *input__choose(const char *way_out, const char **path);
/* Whether writing @path would replace the recording @input, or with NULL one that may be chosen. */
bool input__is_at(const char *input, const char *path);
/* Gives a descriptor, and the status of what @path names. What cannot be mapped must be read. */
struct error *input__open(const char *path, bool force, int *fd, struct stat *st,
			  bool *is_mappable);
/* These two take fewer bytes than they are asked for only at the end of a pipe. */
struct error *input__read(int fd, const char *name, void *bytes, size_t size, u64 *got);
/* A @to of -1 discards them. */
struct error *input__copy(int fd, const char *name, int to, u64 size, u64 *got);
