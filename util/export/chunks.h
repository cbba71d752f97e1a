/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * Formats a list on every CPU, in chunks of a fixed number of items, and puts out their text in
 * order: as it is, or as one gzip stream. The bytes do not depend on the number of threads.
 */
#pragma once

#include "output/gzip.h"
#include "output/sink.h"

struct chunks {
	size_t count, per_chunk; /* of items */
	/* Appends the items from @first to before @end. It runs on several threads at once. */
	void (*format)(const void *context, size_t first, size_t end, struct buf *out);
	const void *context;
};

void chunks__write(struct chunks chunks, struct sink *sink);
void gzip__add_chunks(struct gzip *gzip, struct chunks chunks);
void gzip__add(struct gzip *gzip, const struct buf *bytes);

/* For a writer that makes its bytes in one pass: they go to a sink as one gzip stream. */
struct gzip_stream {
	struct buf out; /* the writer appends here */
	struct sink *sink;
	struct gzip gzip;
};

struct gzip_stream gzip_stream__begin(struct sink *sink);
void gzip_stream__flush(struct gzip_stream *stream);
/* Frees it too. */
void gzip_stream__finish(struct gzip_stream *stream);

static inline void gzip_stream__flush_if_full(struct gzip_stream *stream)
{
	if (unlikely(stream->out.len >= 8 << 20))
		gzip_stream__flush(stream);
}
