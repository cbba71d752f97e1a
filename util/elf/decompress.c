// SPDX-License-Identifier: GPL-2.0-or-later
#include "elf/decompress.h"

#include <bzlib.h>
#include <errno.h>
#include <lzma.h>
#include <sys/mman.h>
#define ZLIB_CONST
#include <zlib.h>
#include <zstd.h>

#include "base/bomb.h"
#include "io/file.h"

#define MAX_UNPACKED (16ULL << 30)
#define MAX_RATIO 200
#define MAX_XZ_MEMORY (1ULL << 30)
#define GZIP_ONLY (MAX_WBITS + 16)

struct decompressor {
	const struct format *format;
	const char *name;
	bool is_in_stream;
	union {
		z_stream gzip;
		bz_stream bzip2;
		lzma_stream xz;
		ZSTD_DStream *zstd;
	};
};

/* What one call of a library may read and write. It lowers the sizes by what it did. */
struct step {
	const u8 *in;
	u8 *out;
	size_t in_size, out_size;
	bool has_ended;
};

/* ->run starts a stream unless one is under way. It returns NULL, or what is wrong with the data.
 */
struct format {
	const char *name, *magic;
	const char *(*run)(struct decompressor *decompressor, struct step *step);
	void (*free)(struct decompressor *decompressor);
};

static const char *run_gzip(struct decompressor *decompressor, struct step *step)
{
	z_stream *stream = &decompressor->gzip;

	if (!decompressor->is_in_stream &&
	    (stream->state ? inflateReset(stream) : inflateInit2(stream, GZIP_ONLY)))
		out_of_memory();
	stream->next_in = step->in;
	stream->avail_in = step->in_size;
	stream->next_out = step->out;
	stream->avail_out = step->out_size;

	int status = inflate(stream, Z_NO_FLUSH);

	step->in_size = stream->avail_in;
	step->out_size = stream->avail_out;
	step->has_ended = status == Z_STREAM_END;
	if (status == Z_OK || status == Z_STREAM_END || status == Z_BUF_ERROR)
		return NULL;
	return stream->msg ?: zError(status);
}

static void free_gzip(struct decompressor *decompressor)
{
	inflateEnd(&decompressor->gzip);
}

static void free_bzip2(struct decompressor *decompressor)
{
	BZ2_bzDecompressEnd(&decompressor->bzip2);
}

static const char *run_bzip2(struct decompressor *decompressor, struct step *step)
{
	bz_stream *stream = &decompressor->bzip2;

	if (!decompressor->is_in_stream) {
		free_bzip2(decompressor);
		if (BZ2_bzDecompressInit(stream, 0, 0))
			out_of_memory();
	}
	stream->next_in = (char *)step->in;
	stream->avail_in = step->in_size;
	stream->next_out = (char *)step->out;
	stream->avail_out = step->out_size;

	int status = BZ2_bzDecompress(stream);

	step->in_size = stream->avail_in;
	step->out_size = stream->avail_out;
	step->has_ended = status == BZ_STREAM_END;
	return status >= BZ_OK ? NULL : status == BZ_MEM_ERROR ? "out of memory" : "corrupt data";
}

static const char *run_xz(struct decompressor *decompressor, struct step *step)
{
	lzma_stream *stream = &decompressor->xz;

	if (!decompressor->is_in_stream && lzma_stream_decoder(stream, MAX_XZ_MEMORY, 0))
		out_of_memory();
	stream->next_in = step->in;
	stream->avail_in = step->in_size;
	stream->next_out = step->out;
	stream->avail_out = step->out_size;

	lzma_ret status = lzma_code(stream, LZMA_RUN);

	step->in_size = stream->avail_in;
	step->out_size = stream->avail_out;
	step->has_ended = status == LZMA_STREAM_END;
	if (status == LZMA_OK || status == LZMA_STREAM_END || status == LZMA_BUF_ERROR)
		return NULL;
	return status == LZMA_MEMLIMIT_ERROR ? "it needs more than the limit of 1 GiB of memory" :
	       status == LZMA_MEM_ERROR	     ? "out of memory" :
					       "corrupt data";
}

static void free_xz(struct decompressor *decompressor)
{
	lzma_end(&decompressor->xz);
}

static const char *run_zstd(struct decompressor *decompressor, struct step *step)
{
	ZSTD_inBuffer in = { step->in, step->in_size, 0 };
	ZSTD_outBuffer out = { step->out, step->out_size, 0 };

	if (!decompressor->zstd) {
		if (!(decompressor->zstd = ZSTD_createDStream()))
			out_of_memory();
		/* The default refuses the larger windows of zstd --long. */
		ZSTD_DCtx_setParameter(decompressor->zstd, ZSTD_d_windowLogMax,
				       ZSTD_dParam_getBounds(ZSTD_d_windowLogMax).upperBound);
	}

	size_t status = ZSTD_decompressStream(decompressor->zstd, &out, &in);

	step->in_size -= in.pos;
	step->out_size -= out.pos;
	step->has_ended = !status;
	return ZSTD_isError(status) ? ZSTD_getErrorName(status) : NULL;
}

static void free_zstd(struct decompressor *decompressor)
{
	ZSTD_freeDStream(decompressor->zstd);
}

static const struct format formats[] = {
	{ "gzip", "\x1f\x8b", run_gzip, free_gzip },
	{ "bzip2", "BZh", run_bzip2, free_bzip2 },
	{ "xz", "\3757zXZ", run_xz, free_xz },
	{ "zstd", "\x28\xb5\x2f\xfd", run_zstd, free_zstd },
	{ "zstd", "\x50\x2a\x4d\x18", run_zstd, free_zstd }, /* a skippable frame, as from pzstd */
};

static const struct format *find_format(struct cursor bytes)
{
	const u8 *start = cursor__bytes(&bytes, DECOMPRESS_MAGIC_SIZE);

	for (size_t i = 0; start && i < ARRAY_SIZE(formats); i++)
		if (memcmp(start, formats[i].magic, strlen(formats[i].magic)) == 0)
			return &formats[i];
	return NULL;
}

bool decompress__recognises(struct cursor bytes)
{
	return find_format(bytes);
}

struct decompressor *decompressor__new(struct cursor start, const char *name)
{
	const struct format *format = find_format(start);

	if (!format)
		return NULL;

	struct decompressor *decompressor = xcalloc(1, sizeof(*decompressor));

	decompressor->format = format;
	decompressor->name = name;
	return decompressor;
}

void decompressor__release(struct decompressor **decompressor)
{
	if (*decompressor)
		(*decompressor)->format->free(*decompressor);
	free(take(*decompressor));
}

static struct error *damaged(const struct decompressor *decompressor, const char *cause)
{
	return error__coded(ENOEXEC, "%s is cut short or damaged: its %s data does not unpack (%s)",
			    decompressor->name, decompressor->format->name, cause);
}

/* Stops at the end of a stream. */
static struct error *read_stream(struct decompressor *decompressor, struct cursor *in,
				 struct buf *out, size_t limit)
{
	size_t in_size = min(in->left, UINT32_MAX), out_size = limit - out->len;
	struct step step = { in->next, (u8 *)buf__reserve(out, out_size), in_size, out_size,
			     false };
	const char *cause = decompressor->format->run(decompressor, &step);

	cursor__bytes(in, in_size - step.in_size);
	out->len += out_size - step.out_size;
	decompressor->is_in_stream = !step.has_ended;
	return cause ? damaged(decompressor, cause) : NULL;
}

struct error *decompressor__read(struct decompressor *decompressor, struct cursor *in,
				 struct buf *out, size_t limit)
{
	while (out->len < limit && (in->left || decompressor->is_in_stream)) {
		size_t before = out->len;

		/* Zeroes after a stream are padding. */
		if (!decompressor->is_in_stream && !*in->next)
			cursor__u8(in);
		else
			TRY(read_stream(decompressor, in, out, limit));
		if (!in->left && out->len == before)
			break;
	}
	return NULL;
}

struct error *decompressor__check_end(const struct decompressor *decompressor)
{
	return decompressor->is_in_stream ? damaged(decompressor, "it ends too early") : NULL;
}

struct error *decompress__check(const char *name, u64 packed, u64 unpacked)
{
	if (unpacked > MAX_UNPACKED)
		return error__new("%s unpacks to more than the limit of %llu GiB", name,
				  MAX_UNPACKED >> 30);
	return bomb__check(name, packed, unpacked, MAX_RATIO);
}

/* Bytes after the last stream, such as a signature, are ignored. */
static struct error *unpack_binary(struct decompressor *decompressor, struct cursor in, int fd)
{
	u64 packed = in.left, total = 0;
	AUTO_BUF struct buf out = {};

	do {
		out.len = 0;
		TRY(read_stream(decompressor, &in, &out, DECOMPRESS_BLOCK_SIZE));
		TRY(decompress__check(decompressor->name, packed, total += out.len));
		TRY(file__write_all(fd, out.data, out.len, "a file in memory"));
	} while (decompressor->is_in_stream ? in.left || out.len : decompress__recognises(in));
	return decompressor__check_end(decompressor);
}

struct error *decompress__to_memfd(struct cursor bytes, const char *name, int *result)
{
	AUTO_DECOMPRESSOR struct decompressor *decompressor = decompressor__new(bytes, name);
	AUTO_CLOSE int fd = memfd_create("kperf", MFD_CLOEXEC);

	if (fd < 0)
		return error__system("cannot unpack %s", name);
	if (decompressor)
		TRY(unpack_binary(decompressor, bytes, fd));
	else
		TRY(file__write_all(fd, bytes.next, bytes.left, "a file in memory"));
	*result = take_fd(&fd);
	return NULL;
}
