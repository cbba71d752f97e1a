// SPDX-License-Identifier: GPL-2.0-or-later
/* The exports' gzip streams, which pool__for_each() compresses in chunks. zlib must read them. */
#include "unit.h"

#include <zlib.h>

#include "export/chunks.h"

/* Returns the larger of the two streams' sizes. */
static size_t check_round_trip(const struct buf *bytes)
{
	size_t size = 0;

	for (enum gzip_effort effort = GZIP_FAST; effort <= GZIP_SMALL; effort++) {
		AUTO_BUF struct buf packed = {}, unpacked = {};
		struct gzip gzip = gzip__begin(&packed, effort);

		gzip__add(&gzip, bytes);
		gzip__finish(&gzip);

		z_stream stream = { .next_in = (u8 *)packed.data,
				    .avail_in = packed.len,
				    .next_out = (u8 *)buf__reserve(&unpacked, bytes->len + 1),
				    .avail_out = bytes->len + 1 };

		assert_int_equal(inflateInit2(&stream, 16 + MAX_WBITS), Z_OK);
		assert_int_equal(inflate(&stream, Z_FINISH), Z_STREAM_END);
		assert_int_equal(stream.avail_in, 0);
		assert_int_equal(stream.total_out, bytes->len);
		assert_memory_equal(unpacked.data, bytes->data ?: "", bytes->len);
		inflateEnd(&stream);
		size = max(size, packed.len);
	}
	return size;
}

TEST(a_run_of_any_length_comes_back)
{
	AUTO_BUF struct buf bytes = {};

	for (; bytes.len < 600; buf__putc(&bytes, 0))
		check_round_trip(&bytes);
	buf__fill(&bytes, 0, 1 << 20);
	assert_true(check_round_trip(&bytes) < bytes.len / 100);
}

TEST(random_bytes_come_back_from_several_chunks)
{
	AUTO_BUF struct buf bytes = {};

	for (u64 seed = 1; bytes.len < 600001;)
		buf__putc(&bytes, (char)next_random(&seed));
	assert_true(check_round_trip(&bytes) < bytes.len + bytes.len / 100);
}

RUN_TESTS(T(a_run_of_any_length_comes_back), T(random_bytes_come_back_from_several_chunks))
