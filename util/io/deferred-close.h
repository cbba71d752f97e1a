/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * Leaves the last close() of deleted files to child processes. That is when their blocks are freed,
 * and a file system that discards each block at once then waits for the disk. The struct starts
 * zeroed. The process must have no other threads while these are called.
 */
#pragma once

#include "base/vec.h"

struct deferred_close {
	int start[2]; /* a pipe, whose end the children wait for */
	size_t children;
};

/* Raises RLIMIT_NOFILE, and says how many descriptors may be handed over next; perhaps none. */
size_t deferred_close__capacity(const struct deferred_close *deferred);
/* Closes the descriptors, of which a new child keeps copies, and empties @fds. -1 is skipped. */
void deferred_close__hand_over(struct deferred_close *deferred, int_vec *fds);
/* Has the children close theirs, and does not wait for that. */
void deferred_close__start(struct deferred_close *deferred);
