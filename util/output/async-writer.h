/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * Standard output for a command that prints a great deal: a second thread writes one buffer while
 * the next is filled. It starts zeroed.
 */
#pragma once

#include "base/buf.h"
#include "base/error.h"
#include "base/pool.h"

/* Small enough to stay in the processor's cache. */
#define ASYNC_WRITER_BATCH (256 << 10)

struct async_writer {
	struct pool pool;
	struct buf batch;
	struct error *error;
};

#define AUTO_ASYNC_WRITER GUARD(async_writer__close)

/* Takes the contents of @out. The error may be that of an earlier write. */
struct error *async_writer__send(struct async_writer *writer, struct buf *out);
/* Returns when @out and all before it have been written. */
struct error *async_writer__finish(struct async_writer *writer, struct buf *out);
void async_writer__close(struct async_writer *writer);
