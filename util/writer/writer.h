/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * Writes a perf.data. The file is readable at every moment: the events and features go in before
 * the first record, and are written again, complete, at the end.
 */
#pragma once

#include "data/event.h"
#include "io/backlog.h"
#include "io/file.h"
#include "io/new-file.h"
#include "io/write-queue.h"

struct writer {
	struct new_file file;
	char *name; /* the output path with symlinks resolved; NULL for a pipe */
	bool is_pipe, is_published, in_dir;
	struct backlog *backlog;  /* not owned; if it is set, all is written through it */
	struct write_queue queue; /* likewise, if it has a depth */
	const struct event_list *events;
	struct file_header header;
	struct buf features[FEATURE_COUNT]; /* filled by the caller; an empty one is left out */
	u64 size;			    /* of all that has been written */
};

/* Creates the file without a name, so that one already at @path is untouched. "-" is a pipe. */
struct error *writer__open(struct writer *writer, const char *path);
/* Writes what precedes the records. */
struct error *writer__begin(struct writer *writer, const struct event_list *events);
/*
 * Links the file to its name, or into a directory of that name. An existing file becomes NAME.old.
 */
struct error *writer__publish(struct writer *writer, bool in_dir);
/* @flags are those of struct early_outcome. A stream has no place for them. */
void writer__set_outcome(const struct writer *writer, u64 flags);
/* Adds the time to the name of a finished file. The caller frees the new name. */
struct error *writer__stamp(const struct writer *writer, char **name);
/* From now on a file is written in the background, with up to @depth writes under way. */
void writer__use_queue(struct writer *writer, size_t depth);
struct error *writer__add(struct writer *writer, const void *records, size_t size);
struct error *writer__finish(struct writer *writer);
/* Removes a file that was never published, and leaves the writer zeroed. */
void writer__close(struct writer *writer);
