/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * Formats a list on every CPU, in chunks of a fixed number of items, and puts out their text in
 * order: as it is, or as one gzip stream. The bytes do not depend on the number of threads.
 */
#pragma once

#include "output/sink.h"

struct chunks {
	size_t count, per_chunk; /* of items */
	/* Appends the items from @first to before @end. It runs on several threads at once. */
	void (*format)(const void *context, size_t first, size_t end, struct buf *out);
	const void *context;
};

void chunks__write(struct chunks chunks, struct sink *sink);

/* As zlib's levels. */
enum gzip_effort {
	GZIP_FAST = 1,
	GZIP_SMALL = 4, /* higher ones take twice the time to save a few percent */
};

struct gzip {
	struct buf *out; /* borrowed */
	enum gzip_effort effort;
	u32 crc, size;
};

struct gzip gzip__begin(struct buf *out, enum gzip_effort effort);
void gzip__add_chunks(struct gzip *gzip, struct chunks chunks);
void gzip__add(struct gzip *gzip, const struct buf *bytes);
void gzip__finish(struct gzip *gzip);
