/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * A mapped file may be overwritten or cut short while it is read. That must neither kill the
 * program nor pass unnoticed. Like the signal that it catches, this is one thing for the process.
 */
#pragma once

#include <sys/stat.h>

#include "base/cursor.h"
#include "base/error.h"

struct watched_file {
	struct cursor bytes; /* its mapping */
	const char *path;
	struct stat stat; /* from before it was mapped */
	int fd;		  /* -1 to find it by its path, and less often */
	bool may_grow;	  /* its writer may still append to it, and with ->fd amend its header */
};

/* From now on, what has been cut off a mapped file reads as zeroes. */
void changed_files__catch_faults(void);
/* Whether that has happened in these bytes. */
bool changed_files__saw_fault(struct cursor bytes);

/* Makes a change to the file an error of the run. It keeps its own path and descriptor. */
void changed_files__watch(const struct watched_file *file);
/* For any mapping of a file, before it goes. */
void changed_files__forget(struct cursor bytes);
/* To call before a result leaves the program. Once it has failed, it always does. */
struct error *changed_files__check(void);
