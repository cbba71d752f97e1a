/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * Detects that a mapped input file was overwritten or truncated while it was being read, and turns
 * that into an error instead of a SIGBUS or wrong output. The state is process-wide, as the signal
 * handler is.
 */
#pragma once

#include <sys/stat.h>

#include "base/cursor.h"
#include "base/error.h"

struct watched_file {
	struct cursor bytes; /* its mapping */
	const char *path;
	struct stat stat; /* from before it was mapped */
	int fd;		  /* -1 to stat() the path instead, at a limited rate */
	bool may_grow;	  /* appending is no change; with ->fd, neither is a new header */
};

/* Installs a SIGBUS handler that maps zeroes over the pages that a truncated file has lost. */
void changed_files__catch_faults(void);
/* Whether that handler has replaced a page of @bytes. */
bool changed_files__saw_fault(struct cursor bytes);

/* Adds a file to those that changed_files__check() checks. Copies the path and dups the fd. */
void changed_files__watch(const struct watched_file *file);
/* Call before munmap() of any file mapping, watched or not. */
void changed_files__forget(struct cursor bytes);
/* Call before writing output. Once it has failed, it always does. */
struct error *changed_files__check(void);
