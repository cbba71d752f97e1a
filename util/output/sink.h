/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * Where an export or an archive goes: standard output, a device or a pipe, or a file that appears
 * whole or not at all. It starts zeroed. A failed write is remembered until sink__finish(), so
 * writers need not check.
 */
#pragma once

#include "io/file.h"
#include "io/new-file.h"
#include "sys/signals.h"

struct sink {
	struct buf out;		  /* writers append here */
	VEC(struct stat) sources; /* optional: the mode of the output is limited to theirs */
	const char *name;
	int fd;
	struct new_file file;
	struct signals signals; /* blocked while there is a temporary file to remove */
	struct error *error;
};

#define AUTO_SINK GUARD(sink__close)

/* NULL and "-" are. */
bool sink__is_stdout(const char *path);
/* Finds out, before any long work, whether sink__open() would fail. */
struct error *sink__check(const char *path);
struct error *sink__open(struct sink *sink, const char *path);
bool sink__is_terminal(const struct sink *sink);
/* Writes ->out once that is worth a system call. */
void sink__flush_if_full(struct sink *sink);
/* Puts @text after ->out, without a copy if it is large. */
void sink__write(struct sink *sink, const struct buf *text);
struct error *sink__finish(struct sink *sink);
void sink__close(struct sink *sink);
