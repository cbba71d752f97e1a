// SPDX-License-Identifier: GPL-2.0-or-later
/* zlib packs standard input. With SLOWER, its hottest function searches further for a match. */
#include <stdio.h>
#include <zlib.h>

#ifndef SLOWER
#define SLOWER 0
#endif

static unsigned char input[8 << 20], output[8 << 20];

int main(void)
{
	size_t size = fread(input, 1, sizeof(input), stdin);

	for (int round = 0; round < 3; round++) {
		z_stream stream = { .next_in = input,
				    .avail_in = size,
				    .next_out = output,
				    .avail_out = sizeof(output) };

		if (deflateInit(&stream, 6) || deflateTune(&stream, 8, 16, 128, 40 + SLOWER / 8) ||
		    deflate(&stream, Z_FINISH) != Z_STREAM_END || deflateEnd(&stream))
			return 1;
	}
	return 0;
}
