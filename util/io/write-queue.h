/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * Appends to a file on a thread of its own, so that a slow disk does not block the caller. The
 * writes stay in order, so a killed process leaves no hole. It starts zeroed but for the members
 * above the gap, and must not move.
 */
#pragma once

#include "base/buf.h"
#include "base/error.h"
#include "base/pool.h"

#define WRITE_QUEUE_MAX 4

struct queued_write {
	struct write_queue *queue;
	struct buf bytes;
};

struct write_queue {
	int fd; /* not owned */
	const char *name;
	size_t depth; /* how many writes may be under way, up to WRITE_QUEUE_MAX */

	struct pool pool;
	struct queued_write writes[WRITE_QUEUE_MAX];
	size_t used;
	struct error *failure; /* the thread's, until the pool has been waited for */
};

/* Copies the bytes. An error may be that of an earlier write. */
struct error *write_queue__add(struct write_queue *queue, const void *bytes, size_t size);
/* Waits until all is written. */
struct error *write_queue__flush(struct write_queue *queue);
void write_queue__close(struct write_queue *queue);
