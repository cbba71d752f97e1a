/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * Output that its reader has not yet taken, so that a reader that pauses does not hold up the
 * writer. It waits in memory, and beyond that in a temporary file. It starts zeroed.
 */
#pragma once

#include "base/buf.h"
#include "base/error.h"

/* With more than this waiting, the writer waits too. */
#define BACKLOG_MAX (4ULL << 30)

struct backlog {
	int fd; /* not owned */
	const char *name;
	bool has_reader;
	struct buf oldest; /* in memory */
	size_t sent;	   /* of those */
	int overflow;	   /* the temporary file, or 0 */
	off_t overflow_start, overflow_end;
};

#define AUTO_BACKLOG GUARD(backlog__close)

void backlog__open(struct backlog *backlog, int fd, const char *name);
/* These two write as much as the reader takes at once. */
struct error *backlog__add(struct backlog *backlog, const void *bytes, size_t size);
struct error *backlog__send(struct backlog *backlog);
/* Waits until all is written. */
struct error *backlog__flush(struct backlog *backlog);
void backlog__close(struct backlog *backlog);

/* The descriptor to poll for room, or -1 if nothing waits. */
static inline int backlog__waiting_fd(const struct backlog *backlog)
{
	return backlog && (backlog->oldest.len || backlog->overflow_end) ? backlog->fd : -1;
}
