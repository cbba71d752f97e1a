/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Unpacks gzip, bzip2, xz and zstd, told apart by their first bytes. Streams may follow each other.
 */
#pragma once

#include "base/buf.h"
#include "base/cursor.h"
#include "base/error.h"

#define DECOMPRESS_MAGIC_SIZE 6
#define DECOMPRESS_BLOCK_SIZE (1 << 17)

bool decompress__recognises(struct cursor bytes);
/* Gives the caller a file in memory with the unpacked bytes; plain bytes are copied as they are. */
struct error *decompress__to_memfd(struct cursor bytes, const char *name, int *fd);
/* Refuses a size that no binary, and no section of one, unpacks to. */
struct error *decompress__check(const char *name, u64 packed, u64 unpacked);

/* For input that comes in parts. Its user limits the size of the output. */
struct decompressor;

#define AUTO_DECOMPRESSOR GUARD(decompressor__release)

/* Returns NULL if @start is not that of compressed data. @name is borrowed. */
struct decompressor *decompressor__new(struct cursor start, const char *name);
/* Appends to @out until that has @limit bytes, or all that @in gives. */
struct error *decompressor__read(struct decompressor *decompressor, struct cursor *in,
				 struct buf *out, size_t limit);
/* Fails if the input so far ends inside a stream. */
struct error *decompressor__check_end(const struct decompressor *decompressor);
void decompressor__release(struct decompressor **decompressor);
