/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * Where an export or an archive goes: standard output, a device or a pipe, or a file that appears
 * whole or not at all. It starts zeroed. A failed write is remembered until sink__finish(), so
 * writers need not check.
 */
#pragma once

#include "base/file.h"
#include "base/new-file.h"
#include "sys/signals.h"

struct sink {
	struct buf out;		  /* writers append here */
	VEC(struct stat) sources; /* may be filled first: the file is no more open than these */
	const char *name;
	int fd;
	struct new_file file;
	struct signals signals; /* held while there is a draft to remove */
	struct error *error;
};

#define AUTO_SINK GUARD(sink__close)

/* Finds out, before any long work, whether sink__open() would fail. NULL and "-" are stdout. */
struct error *sink__check(const char *path);
struct error *sink__open(struct sink *sink, const char *path);
bool sink__is_terminal(const struct sink *sink);
/* Writes ->out if it has grown enough. */
void sink__drain(struct sink *sink);
struct error *sink__finish(struct sink *sink);
void sink__close(struct sink *sink);
