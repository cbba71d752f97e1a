/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Chooses and opens the input: a perf.data file, a FIFO or standard input. */
#pragma once

#include <sys/stat.h>

#include "base/arena.h"
#include "base/cursor.h"
#include "base/error.h"

#define INPUT_DEFAULT "perf.data"
#define INPUT_NAMED "-i " INPUT_DEFAULT

enum input_kind {
	INPUT_OTHER,
	INPUT_RECORDING,
	INPUT_ARCHIVE /* a tar file */
};

/* These tell by the first bytes, unpacked if they are compressed. Only a regular file is read. */
enum input_kind input__kind(const char *path);
enum input_kind input__kind_of_bytes(struct cursor start);
/* A copy of @path, in @arena, without an ending such as .gz. */
const char *input__uncompressed_name(const char *path, struct arena *arena);
/* For NAME.tar, compressed or not: NAME if that exists. Else NULL. */
const char *input__archived_name(const char *path, struct arena *arena);

/*
 * For a command that names no recording: "-" if one is on standard input, else INPUT_DEFAULT. It
 * waits until a pipe reaches EOF or shows the magic, which it does not consume. Messages give
 * @hint, such as INPUT_NAMED, as the way to ignore standard input.
 */
struct error *input__choose(const char *hint, const char **path);
/* Whether writing @path would replace the recording @input, or with NULL one that may be chosen. */
bool input__is_at(const char *input, const char *path);
/* Returns a descriptor and the stat of @path. A pipe or socket cannot be mmapped, only read. */
struct error *input__open(const char *path, bool force, int *fd, struct stat *st,
			  bool *is_mappable);
/* These two return a short count only at EOF. */
struct error *input__read(int fd, const char *name, void *bytes, size_t size, u64 *got);
/* A @to of -1 discards them. */
struct error *input__copy(int fd, const char *name, int to, u64 size, u64 *got);
