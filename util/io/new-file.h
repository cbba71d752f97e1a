/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Atomic creation: a temporary file of mode 0600, renamed when complete. It starts zeroed. */
#pragma once

#include "base/error.h"

struct new_file {
	char *path;
	char *temp_path; /* NULL while it is an unlinked O_TMPFILE, and once it is published */
	int fd;
};

#define AUTO_NEW_FILE GUARD(new_file__close)

struct error *new_file__open(struct new_file *file, const char *path);
/* Links it under a temporary name. This is the step of publishing that may fail with ENOSPC. */
struct error *new_file__link(struct new_file *file);
struct error *new_file__publish(struct new_file *file);
/* Removes a file that was never published. */
void new_file__close(struct new_file *file);
