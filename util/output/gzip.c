// SPDX-License-Identifier: GPL-2.0-or-later
#include "output/gzip.h"

#include <endian.h>
#include <zlib.h>

#define HEADER "\x1f\x8b\x08\0\0\0\0\0\0\x03" /* deflate, no name, no time, Unix */
#define EMPTY_LAST_BLOCK "\x03\0"
#define SYNC_FLUSH_SIZE 16
#define MEMORY_LEVEL 8 /* zlib's default */

struct gzip gzip__begin(struct buf *out, enum gzip_effort effort)
{
	buf__add(out, HEADER, sizeof(HEADER) - 1);
	return (struct gzip){ .out = out, .effort = effort };
}

/* Z_SYNC_FLUSH ends the blocks at a whole byte, and marks none of them as the last. */
struct gzip_sum gzip__compress(const struct buf *in, enum gzip_effort effort, struct buf *block)
{
	size_t room = deflateBound(NULL, in->len) + SYNC_FLUSH_SIZE;
	z_stream stream = { .next_in = (u8 *)in->data,
			    .avail_in = in->len,
			    .next_out = (u8 *)buf__reserve(block, room),
			    .avail_out = room };

	if (deflateInit2(&stream, effort, Z_DEFLATED, -MAX_WBITS, MEMORY_LEVEL,
			 Z_DEFAULT_STRATEGY) ||
	    deflate(&stream, Z_SYNC_FLUSH))
		out_of_memory();
	block->len += stream.total_out;
	deflateEnd(&stream);
	return (struct gzip_sum){ crc32_z(0, (const u8 *)in->data, in->len), in->len };
}

void gzip__add_block(struct gzip *gzip, const struct buf *block, struct gzip_sum sum)
{
	buf__add(gzip->out, block->data, block->len);
	gzip->sum.crc = crc32_combine(gzip->sum.crc, sum.crc, (z_off_t)sum.size);
	gzip->sum.size += sum.size;
}

void gzip__finish(struct gzip *gzip)
{
	buf__add(gzip->out, EMPTY_LAST_BLOCK, sizeof(EMPTY_LAST_BLOCK) - 1);
	buf__u32(gzip->out, htole32(gzip->sum.crc));
	buf__u32(gzip->out, htole32(gzip->sum.size));
}
