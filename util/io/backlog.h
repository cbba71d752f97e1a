/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * A queue of output for a pipe, so that a slow reader does not block the writer. It is kept in
 * memory, and beyond a limit in a temporary file. It starts zeroed.
 */
#pragma once

#include "base/buf.h"
#include "base/error.h"

/* With more than this queued, the writer blocks. */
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
/* These two write as much as is possible without blocking. */
struct error *backlog__add(struct backlog *backlog, const void *bytes, size_t size);
struct error *backlog__send(struct backlog *backlog);
/* Waits until all is written. */
struct error *backlog__flush(struct backlog *backlog);
void backlog__close(struct backlog *backlog);

/* The descriptor to poll for POLLOUT, or -1 if nothing is queued. */
static inline int backlog__waiting_fd(const struct backlog *backlog)
{
	return backlog && (backlog->oldest.len || backlog->overflow_end) ? backlog->fd : -1;
}
