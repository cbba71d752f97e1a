/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Writes one gzip stream from blocks that are compressed apart, so that threads can share the work.
 */
#pragma once

#include "base/buf.h"

/* As zlib's levels. */
enum gzip_effort {
	GZIP_STORED = 0,
	GZIP_FAST = 1,
	GZIP_SMALL = 4, /* higher ones take twice the time to save a few percent */
	GZIP_USUAL = 6,
};

/* Of the bytes before compression. */
struct gzip_sum {
	u32 crc, size;
};

struct gzip {
	struct buf *out; /* borrowed */
	enum gzip_effort effort;
	struct gzip_sum sum;
};

struct gzip gzip__begin(struct buf *out, enum gzip_effort effort);
/* Appends the block for @in to @block. Any thread may call it. */
struct gzip_sum gzip__compress(const struct buf *in, enum gzip_effort effort, struct buf *block);
void gzip__add_block(struct gzip *gzip, const struct buf *block, struct gzip_sum sum);
void gzip__finish(struct gzip *gzip);
