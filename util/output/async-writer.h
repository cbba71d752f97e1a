/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * Standard output for a command that prints a great deal: a thread writes some buffers while the
 * next are filled. Those may come from several threads, and are written in the order of their
 * numbers. It starts zeroed.
 */
#pragma once

#include "base/buf.h"
#include "base/error.h"
#include "base/pool.h"

/* Small enough to stay in the processor's cache. */
#define ASYNC_WRITER_BATCH (256 << 10)
#define ASYNC_WRITER_MAX_PARTS 64

struct written_part {
	struct buf text;
	bool is_ready;
};

struct async_writer {
	struct pool pool;
	pthread_mutex_t lock;
	pthread_cond_t has_changed;
	struct written_part parts[ASYNC_WRITER_MAX_PARTS]; /* a ring, by number */
	VEC(struct buf) spare;
	size_t part_count;   /* 0 until the first is sent */
	u64 first, end;	     /* the next part to be written, and the one after the highest sent */
	u64 limit;	     /* no part from this one on is written */
	size_t first_offset; /* how much of the first has been written */
	off_t position;	     /* in a regular file; else -1 */
	bool preallocates, is_writing, writes_all;
	struct error *error;
};

#define AUTO_ASYNC_WRITER GUARD(async_writer__close)

/* Takes the contents of @out as the next part. The error may be that of an earlier write. */
struct error *async_writer__send(struct async_writer *writer, struct buf *out);
/*
 * The same for any of several threads, which may do the writing itself. No number may be left out.
 * With @is_last, later parts are dropped.
 */
struct error *async_writer__send_part(struct async_writer *writer, u64 number, struct buf *out,
				      bool is_last);
/* Writes the start of a part that has grown too large to keep, once it is its turn. */
struct error *async_writer__send_early(struct async_writer *writer, u64 number, struct buf *out);
/* Once parts are no longer being sent: lets more follow those that were kept. Returns their number.
 */
u64 async_writer__resume(struct async_writer *writer);
/* Returns when @out and all before it have been written. */
struct error *async_writer__finish(struct async_writer *writer, struct buf *out);
void async_writer__close(struct async_writer *writer);
