/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * A file that a measurement writes in place, so that it can be followed. It is opened before the
 * run, to refuse a bad path in time, and changed only once the run has started. It starts zeroed.
 */
#pragma once

#include <sys/types.h>

#include "base/error.h"

struct output_file {
	const char *path; /* not owned; NULL unless it is open */
	int fd;
	bool is_new, has_old_text; /* until it is started */
};

/* @mode is for a new file. */
struct error *output_file__open(struct output_file *file, const char *path, mode_t mode,
				bool appends);
/* Call it before each write. The first call drops the old text, unless the file appends. */
struct error *output_file__start(struct output_file *file);
/* Removes a new file that was never started. */
void output_file__close(struct output_file *file);
