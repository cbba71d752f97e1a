// SPDX-License-Identifier: GPL-2.0-or-later
#include "export/chunks.h"

#include "base/pool.h"

#define MAX_THREADS 16
#define BYTES_PER_CHUNK (256 << 10)

/* It has either a sink or a gzip stream, which belongs to the thread whose turn it is. */
struct run {
	struct chunks chunks;
	struct sink *sink;
	struct gzip *gzip;

	size_t count, next; /* of chunks: all, and the first that no thread has taken */
	pthread_mutex_t lock;
	pthread_cond_t has_turned;
	size_t turn;
};

static void await_turn(struct run *run, size_t number)
{
	pthread_mutex_lock(&run->lock);
	while (run->turn != number)
		pthread_cond_wait(&run->has_turned, &run->lock);
	pthread_mutex_unlock(&run->lock);
}

static void end_turn(struct run *run)
{
	pthread_mutex_lock(&run->lock);
	run->turn++;
	pthread_mutex_unlock(&run->lock);
	pthread_cond_broadcast(&run->has_turned);
}

static void take_chunks(void *context, size_t thread UNUSED)
{
	struct run *run = context;
	const struct chunks *chunks = &run->chunks;
	AUTO_BUF struct buf text = {}, packed = {};

	for (size_t number;
	     (number = __atomic_fetch_add(&run->next, 1, __ATOMIC_RELAXED)) < run->count;) {
		size_t first = number * chunks->per_chunk;
		struct gzip_sum sum = {};

		text.len = packed.len = 0;
		chunks->format(chunks->context, first,
			       min(first + chunks->per_chunk, chunks->count), &text);
		if (run->gzip)
			sum = gzip__compress(&text, run->gzip->effort, &packed);
		await_turn(run, number);
		if (run->gzip)
			gzip__add_block(run->gzip, &packed, sum);
		else
			sink__write(run->sink, &text);
		end_turn(run);
	}
}

static void run_chunks(struct chunks chunks, struct sink *sink, struct gzip *gzip)
{
	struct run run = { chunks,
			   sink,
			   gzip,
			   (chunks.count + chunks.per_chunk - 1) / chunks.per_chunk,
			   .lock = PTHREAD_MUTEX_INITIALIZER,
			   .has_turned = PTHREAD_COND_INITIALIZER };

	pool__for_each(min(run.count, MAX_THREADS), MAX_THREADS, take_chunks, &run);
}

void chunks__write(struct chunks chunks, struct sink *sink)
{
	run_chunks(chunks, sink, NULL);
}

void gzip__add_chunks(struct gzip *gzip, struct chunks chunks)
{
	run_chunks(chunks, NULL, gzip);
}

static void copy_bytes(const void *bytes, size_t first, size_t end, struct buf *out)
{
	buf__add(out, (const char *)bytes + first, end - first);
}

void gzip__add(struct gzip *gzip, const struct buf *bytes)
{
	gzip__add_chunks(gzip,
			 (struct chunks){ bytes->len, BYTES_PER_CHUNK, copy_bytes, bytes->data });
}

struct gzip_stream gzip_stream__begin(struct sink *sink)
{
	return (struct gzip_stream){ .sink = sink, .gzip = gzip__begin(&sink->out, GZIP_FAST) };
}

void gzip_stream__flush(struct gzip_stream *stream)
{
	gzip__add(&stream->gzip, &stream->out);
	stream->out.len = 0;
	sink__flush_if_full(stream->sink);
}

void gzip_stream__finish(struct gzip_stream *stream)
{
	gzip_stream__flush(stream);
	gzip__finish(&stream->gzip);
	buf__free(&stream->out);
}
