// SPDX-License-Identifier: GPL-2.0-or-later
#include "export/chunks.h"

#include <endian.h>
#include <zlib.h>

#include "base/pool.h"

#define MAX_THREADS 16
#define GZIP_HEADER "\x1f\x8b\x08\0\0\0\0\0\0\x03" /* deflate, no name, no time, Unix */
#define GZIP_EMPTY_LAST_BLOCK "\x03\0"
#define SYNC_FLUSH_SIZE 16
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

/* Z_SYNC_FLUSH ends the blocks at a whole byte, and marks none of them as the last. */
static void compress_chunk(const struct buf *in, enum gzip_effort effort, struct buf *out)
{
	size_t room = deflateBound(NULL, in->len) + SYNC_FLUSH_SIZE;
	z_stream stream = { .next_in = (u8 *)in->data,
			    .avail_in = in->len,
			    .next_out = (u8 *)buf__reserve(out, room),
			    .avail_out = room };

	if (deflateInit2(&stream, effort, Z_DEFLATED, -MAX_WBITS, 8, Z_DEFAULT_STRATEGY) ||
	    deflate(&stream, Z_SYNC_FLUSH))
		out_of_memory();
	out->len += stream.total_out;
	deflateEnd(&stream);
}

static void take_chunks(void *context, size_t thread UNUSED)
{
	struct run *run = context;
	const struct chunks *chunks = &run->chunks;
	AUTO_BUF struct buf text = {}, packed = {};

	for (size_t number;
	     (number = __atomic_fetch_add(&run->next, 1, __ATOMIC_RELAXED)) < run->count;) {
		size_t first = number * chunks->per_chunk;
		u32 crc = 0;

		text.len = packed.len = 0;
		chunks->format(chunks->context, first,
			       min(first + chunks->per_chunk, chunks->count), &text);
		if (run->gzip) {
			crc = crc32_z(0, (const u8 *)text.data, text.len);
			compress_chunk(&text, run->gzip->effort, &packed);
		}
		await_turn(run, number);
		if (run->gzip) {
			buf__add(run->gzip->out, packed.data, packed.len);
			run->gzip->crc = crc32_combine(run->gzip->crc, crc, (z_off_t)text.len);
			run->gzip->size += text.len;
		} else {
			sink__write(run->sink, &text);
		}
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

struct gzip gzip__begin(struct buf *out, enum gzip_effort effort)
{
	buf__add(out, GZIP_HEADER, sizeof(GZIP_HEADER) - 1);
	return (struct gzip){ .out = out, .effort = effort };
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

void gzip__finish(struct gzip *gzip)
{
	buf__add(gzip->out, GZIP_EMPTY_LAST_BLOCK, sizeof(GZIP_EMPTY_LAST_BLOCK) - 1);
	buf__u32(gzip->out, htole32(gzip->crc));
	buf__u32(gzip->out, htole32(gzip->size));
}
