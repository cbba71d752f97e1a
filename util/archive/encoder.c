// SPDX-License-Identifier: GPL-2.0-or-later
#include "archive/encoder.h"

#include <bzlib.h>
#include <endian.h>
#include <errno.h>
#include <lzma.h>
#include <semaphore.h>
#include <unistd.h>
#include <zstd.h>

#include "base/pool.h"
#include "output/gzip.h"

#define BZIP2_HEADER "BZh9"
#define BZIP2_END_MAGIC 0x177245385090ULL
#define BZIP2_MAGIC_BITS 48
/* bzip2's run-length coding may add a quarter, and the result must fit one block of 900 kB. */
#define BZIP2_CHUNK_SIZE (700 << 10)
#define XZ_CHUNK_SIZE (4 << 20)
#define XZ_STREAM_FLAGS .check = LZMA_CHECK_CRC64

struct chunk {
	const struct format *format;
	struct buf in, out;
	bool is_stored;
	bool is_pending; /* it was given to the pool, and has not been written */
	sem_t is_compressed;
	struct gzip_sum sum; /* gzip */
	u64 unpadded_size;   /* xz */
};

struct encoder {
	const struct format *format;
	struct sink *sink;
	struct progress *progress;
	struct pool pool;
	struct chunk *chunks; /* a ring */
	size_t count, current;
	bool is_stored;

	struct gzip gzip;
	u32 crc;	    /* bzip2: of all input */
	u64 bits;	    /* bzip2: its lowest ->bit_count are still to be written */
	unsigned bit_count; /* below 8 */
	lzma_index *index;
};

/*
 * Some readers, such as Python's tarfile on a pipe, stop after the first gzip, bzip2 or xz stream.
 * So the chunks become blocks of one stream. Only ->compress runs in the pool.
 */
struct format {
	const char *ending;
	size_t chunk_size;
	void (*compress)(struct chunk *chunk);
	void (*write_chunk)(struct encoder *encoder, const struct chunk *chunk);
	void (*write_header)(struct encoder *encoder);	/* optional */
	void (*write_trailer)(struct encoder *encoder); /* optional */
};

/* With valid options and room for the output, the libraries can only lack memory. */
static void require(bool has_succeeded)
{
	if (!has_succeeded)
		out_of_memory();
}

static void write_as_it_is(struct encoder *encoder, const struct chunk *chunk)
{
	buf__add(&encoder->sink->out, chunk->out.data, chunk->out.len);
}

static void compress_none(struct chunk *chunk)
{
	buf__add(&chunk->out, chunk->in.data, chunk->in.len);
}

static void compress_zstd(struct chunk *chunk)
{
	ZSTD_CCtx *context = ZSTD_createCCtx();

	require(context);
	ZSTD_CCtx_setParameter(context, ZSTD_c_checksumFlag, true);
	chunk->out.len = ZSTD_compress2(context, chunk->out.data, chunk->out.capacity,
					chunk->in.data, chunk->in.len);
	require(!ZSTD_isError(chunk->out.len));
	ZSTD_freeCCtx(context);
}

static void write_gzip_header(struct encoder *encoder)
{
	encoder->gzip = gzip__begin(&encoder->sink->out, GZIP_USUAL);
}

static void compress_gzip(struct chunk *chunk)
{
	chunk->sum = gzip__compress(&chunk->in, chunk->is_stored ? GZIP_STORED : GZIP_USUAL,
				    &chunk->out);
}

static void write_gzip_chunk(struct encoder *encoder, const struct chunk *chunk)
{
	gzip__add_block(&encoder->gzip, &chunk->out, chunk->sum);
}

static void write_gzip_trailer(struct encoder *encoder)
{
	gzip__finish(&encoder->gzip);
}

static void write_xz_header(struct encoder *encoder)
{
	u8 header[LZMA_STREAM_HEADER_SIZE];

	encoder->index = lzma_index_init(NULL);
	require(encoder->index &&
		!lzma_stream_header_encode(&(lzma_stream_flags){ XZ_STREAM_FLAGS }, header));
	buf__add(&encoder->sink->out, header, sizeof(header));
}

static void compress_xz(struct chunk *chunk)
{
	lzma_options_lzma options;
	lzma_filter filters[] = { { LZMA_FILTER_LZMA2, &options }, { LZMA_VLI_UNKNOWN, NULL } };
	lzma_block block = { XZ_STREAM_FLAGS, .filters = filters };
	const u8 *in = (const u8 *)chunk->in.data;
	struct buf *out = &chunk->out;

	lzma_lzma_preset(&options, LZMA_PRESET_DEFAULT);
	options.dict_size = XZ_CHUNK_SIZE;
	if (chunk->is_stored)
		require(!lzma_block_uncomp_encode(&block, in, chunk->in.len, (u8 *)out->data,
						  &out->len, out->capacity));
	else
		require(!lzma_block_buffer_encode(&block, NULL, in, chunk->in.len, (u8 *)out->data,
						  &out->len, out->capacity));
	chunk->unpadded_size = lzma_block_unpadded_size(&block);
}

static void write_xz_chunk(struct encoder *encoder, const struct chunk *chunk)
{
	write_as_it_is(encoder, chunk);
	require(!lzma_index_append(encoder->index, NULL, chunk->unpadded_size, chunk->in.len));
}

static void write_xz_trailer(struct encoder *encoder)
{
	size_t size = lzma_index_size(encoder->index), written = 0;
	lzma_stream_flags flags = { XZ_STREAM_FLAGS, .backward_size = size };
	struct buf *out = &encoder->sink->out;
	u8 *trailer = (u8 *)buf__reserve(out, size + LZMA_STREAM_HEADER_SIZE);

	require(!lzma_index_buffer_encode(encoder->index, trailer, &written, size) &&
		!lzma_stream_footer_encode(&flags, trailer + size));
	out->len += size + LZMA_STREAM_HEADER_SIZE;
}

static void write_bzip2_header(struct encoder *encoder)
{
	buf__puts(&encoder->sink->out, BZIP2_HEADER);
}

/* bzip2 has no stored blocks. */
static void compress_bzip2(struct chunk *chunk)
{
	unsigned int size = chunk->out.capacity;

	require(!BZ2_bzBuffToBuffCompress(chunk->out.data, &size, chunk->in.data, chunk->in.len, 9,
					  0, 0));
	chunk->out.len = size;
}

static void write_bits(struct encoder *encoder, u64 value, unsigned count)
{
	encoder->bits = encoder->bits << count | value;
	for (encoder->bit_count += count; encoder->bit_count >= 8; encoder->bit_count -= 8)
		buf__putc(&encoder->sink->out, (char)(encoder->bits >> (encoder->bit_count - 8)));
}

/*
 * Copies the one block of the chunk's stream. A block may end at any bit. After it come the end
 * magic, the CRC, and up to 7 bits of padding.
 */
static void write_bzip2_chunk(struct encoder *encoder, const struct chunk *chunk)
{
	struct cursor block = cursor__of(chunk->out.data, chunk->out.len);
	struct cursor trailer = cursor__slice(block, block.left - 12, 12);
	u64 magic = be64toh(cursor__u64(&trailer));
	u64 crc = magic << 32 | be32toh(cursor__u32(&trailer));
	unsigned padding = 0;

	while ((magic >> padding & ((1ULL << BZIP2_MAGIC_BITS) - 1)) != BZIP2_END_MAGIC)
		padding++;
	cursor__bytes(&block, strlen(BZIP2_HEADER));
	while (block.left > BZIP2_MAGIC_BITS / 8 + sizeof(u32) + 1)
		write_bits(encoder, cursor__u8(&block), 8);
	write_bits(encoder, cursor__u8(&block) >> padding, 8 - padding);
	encoder->crc = (encoder->crc << 1 | encoder->crc >> 31) ^ (u32)(crc >> padding);
}

static void write_bzip2_trailer(struct encoder *encoder)
{
	write_bits(encoder, BZIP2_END_MAGIC, BZIP2_MAGIC_BITS);
	write_bits(encoder, encoder->crc, 32);
	write_bits(encoder, 0, 7);
}

static const struct format formats[] = {
	{ ".tar", 1 << 18, compress_none, write_as_it_is, NULL, NULL },
	{ "zst", 4 << 20, compress_zstd, write_as_it_is, NULL, NULL },
	{ "gz", 1 << 20, compress_gzip, write_gzip_chunk, write_gzip_header, write_gzip_trailer },
	{ "xz", XZ_CHUNK_SIZE, compress_xz, write_xz_chunk, write_xz_header, write_xz_trailer },
	{ "", BZIP2_CHUNK_SIZE, compress_bzip2, write_bzip2_chunk, write_bzip2_header,
	  write_bzip2_trailer },
};

struct encoder *encoder__new(struct sink *sink, const char *name, struct progress *progress)
{
	struct encoder *encoder = xcalloc(1, sizeof(*encoder));

	encoder->format = formats;
	while (!ends_with(name, encoder->format->ending))
		encoder->format++;
	encoder->sink = sink;
	encoder->progress = progress;
	encoder->pool.max_threads = pool__cpu_count();
	/* The threads then have work while the oldest chunk is waited for. */
	encoder->count = 2 * encoder->pool.max_threads;
	encoder->chunks = xcalloc(encoder->count, sizeof(*encoder->chunks));
	for (size_t i = 0; i < encoder->count; i++) {
		encoder->chunks[i].format = encoder->format;
		sem_init(&encoder->chunks[i].is_compressed, 0, 0);
	}
	if (encoder->format->write_header)
		encoder->format->write_header(encoder);
	return encoder;
}

static void compress_chunk(void *context)
{
	struct chunk *chunk = context;

	/* bzip2 has the worst case: 1% and 600 bytes more than the input. */
	buf__reserve(&chunk->out, chunk->format->chunk_size + chunk->format->chunk_size / 64);
	chunk->format->compress(chunk);
	sem_post(&chunk->is_compressed);
}

/* Starts on the current chunk, and makes the oldest one current once that is written. */
static void next_chunk(struct encoder *encoder)
{
	struct chunk *chunk = &encoder->chunks[encoder->current];

	chunk->is_stored = encoder->is_stored;
	chunk->is_pending = chunk->in.len;
	if (chunk->is_pending)
		pool__add(&encoder->pool, compress_chunk, chunk);
	encoder->current = (encoder->current + 1) % encoder->count;
	chunk = &encoder->chunks[encoder->current];
	if (!chunk->is_pending)
		return;
	TEMP_FAILURE_RETRY(sem_wait(&chunk->is_compressed));
	encoder->format->write_chunk(encoder, chunk);
	sink__flush_if_full(encoder->sink);
	if (encoder->progress)
		progress__add(encoder->progress, chunk->in.len);
	chunk->in.len = chunk->out.len = 0;
}

void encoder__add(struct encoder *encoder, struct cursor bytes)
{
	size_t chunk_size = encoder->format->chunk_size;

	while (bytes.left) {
		struct buf *in = &encoder->chunks[encoder->current].in;
		size_t size = min(bytes.left, chunk_size - in->len);

		buf__add(in, cursor__bytes(&bytes, size), size);
		if (in->len == chunk_size)
			next_chunk(encoder);
	}
}

void encoder__set_stored(struct encoder *encoder, bool is_stored)
{
	if (is_stored != encoder->is_stored)
		next_chunk(encoder);
	encoder->is_stored = is_stored;
}

void encoder__finish(struct encoder *encoder)
{
	for (size_t i = 0; i < encoder->count; i++)
		next_chunk(encoder);
	if (encoder->format->write_trailer)
		encoder->format->write_trailer(encoder);
}

void encoder__free(struct encoder *encoder)
{
	pool__cancel(&encoder->pool);
	pool__close(&encoder->pool);
	for (size_t i = 0; i < encoder->count; i++) {
		buf__free(&encoder->chunks[i].in);
		buf__free(&encoder->chunks[i].out);
		sem_destroy(&encoder->chunks[i].is_compressed);
	}
	lzma_index_end(encoder->index, NULL);
	free(encoder->chunks);
	free(encoder);
}
