/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * A thread that reads a pipe as fast as it is written, so that its writer never waits for a slow
 * consumer. What has not been taken yet waits in a backlog. It starts zeroed, and must not move.
 */
#pragma once

#include "io/backlog.h"
#include "io/event-loop.h"

struct read_ahead {
	struct event_thread thread;
	struct event_handler *readable, *writable;
	int from, to; /* each is -1 once it has ended */
	struct backlog backlog;
	struct error *error;
};

/* Takes over *@fd, and puts a pipe that gives the same bytes in its place. */
struct error *read_ahead__start(struct read_ahead *ahead, int *fd, const char *name);
/* That pipe must have been closed. Returns the error that ended it early. It need not have run. */
struct error *read_ahead__stop(struct read_ahead *ahead);
