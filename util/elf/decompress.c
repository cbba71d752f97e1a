// SPDX-License-Identifier: GPL-2.0-or-later
#include "elf/decompress.h"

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

struct sink {
	int fd;
	const char *name;
	u64 packed, total;
	u8 block[1 << 16];
};

struct error *decompress__check(const char *name, u64 packed, u64 unpacked)
{
	if (unpacked > MAX_UNPACKED)
		return error__new("%s unpacks to more than the limit of %llu GiB", name,
				  MAX_UNPACKED >> 30);
	return bomb__check(name, packed, unpacked, MAX_RATIO);
}

static struct error *emit(struct sink *sink, size_t size)
{
	TRY(decompress__check(sink->name, sink->packed, sink->total += size));
	return file__write_all(sink->fd, sink->block, size, "a file in memory");
}

static struct error *damaged(const struct sink *sink, const char *format)
{
	return error__coded(ENOEXEC, "%s is cut short or damaged: its %s data does not unpack",
			    sink->name, format);
}

static struct error *unpack_gzip(struct cursor in, struct sink *sink)
{
	z_stream stream = { .next_in = in.next, .avail_in = min(in.left, UINT32_MAX) };
	struct error *err = NULL;
	int status = inflateInit2(&stream, GZIP_ONLY);

	while (status == Z_OK && !err) {
		stream.next_out = sink->block;
		stream.avail_out = sizeof(sink->block);
		status = inflate(&stream, Z_NO_FLUSH);
		err = emit(sink, sizeof(sink->block) - stream.avail_out);
	}
	inflateEnd(&stream);
	return err ?: status == Z_STREAM_END ? NULL : damaged(sink, "gzip");
}

static struct error *unpack_xz(struct cursor in, struct sink *sink)
{
	lzma_stream stream = { .next_in = in.next, .avail_in = in.left };
	struct error *err = NULL;
	lzma_ret status = lzma_stream_decoder(&stream, MAX_XZ_MEMORY, 0);

	while (status == LZMA_OK && !err) {
		stream.next_out = sink->block;
		stream.avail_out = sizeof(sink->block);
		status = lzma_code(&stream, LZMA_FINISH);
		err = emit(sink, sizeof(sink->block) - stream.avail_out);
	}
	lzma_end(&stream);
	return err ?: status == LZMA_STREAM_END ? NULL : damaged(sink, "xz");
}

static struct error *unpack_zstd(struct cursor in, struct sink *sink)
{
	ZSTD_DStream *stream = ZSTD_createDStream();
	ZSTD_inBuffer input = { in.next, in.left, 0 };
	struct error *err = NULL;

	if (!stream)
		out_of_memory();
	for (size_t wanted = 1; !err && (wanted || input.pos < input.size);) {
		ZSTD_outBuffer output = { sink->block, sizeof(sink->block), 0 };

		wanted = ZSTD_decompressStream(stream, &output, &input);
		if (ZSTD_isError(wanted) || (wanted && !output.pos && input.pos == input.size))
			err = damaged(sink, "zstd");
		else
			err = emit(sink, output.pos);
	}
	ZSTD_freeDStream(stream);
	return err;
}

static const struct format {
	const char *magic;
	struct error *(*unpack)(struct cursor in, struct sink *sink);
} formats[] = {
	{ "\x1f\x8b", unpack_gzip },
	{ "\3757zXZ", unpack_xz },
	{ "\x28\xb5\x2f\xfd", unpack_zstd },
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

struct error *decompress__to_memfd(struct cursor bytes, const char *name, int *result)
{
	AUTO_CLOSE int fd = memfd_create("kperf", MFD_CLOEXEC);
	const struct format *format = find_format(bytes);
	struct sink sink = { .fd = fd, .name = name, .packed = bytes.left };

	if (fd < 0)
		return error__system("cannot unpack %s", name);
	if (format)
		TRY(format->unpack(bytes, &sink));
	else
		TRY(file__write_all(fd, bytes.next, bytes.left, "a file in memory"));
	*result = take_fd(&fd);
	return NULL;
}
