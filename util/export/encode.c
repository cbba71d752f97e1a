// SPDX-License-Identifier: GPL-2.0-or-later
#include "export/encode.h"

#include <zlib.h>

#include "base/text.h"

#define GZIP_WINDOW (16 + MAX_WBITS)
#define GZIP_LEVEL 4 /* higher ones take twice the time to save a few percent */
#define GZIP_STEP (1U << 20)

void encode__xml(struct buf *out, const char *text)
{
	AUTO_BUF struct buf safe = {};

	buf__text(&safe, text);
	for (const char *at = buf__string(&safe); *at; at++) {
		if (strchr("<>&\"'", *at)) {
			buf__printf(out, "&#%d;", *at);
		} else if (starts_with(at, "\xef\xbf\xbe") || starts_with(at, "\xef\xbf\xbf")) {
			/* U+FFFE and U+FFFF are valid UTF-8, but XML forbids them. */
			at += 2;
			buf__printf(out, "\\xef\\xbf\\x%02x", (u8)*at);
		} else {
			buf__putc(out, *at);
		}
	}
}

void encode__base64(struct buf *out, const struct buf *bytes)
{
	static const char digits[] =
		"ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+/";

	for (size_t at = 0; at < bytes->len; at += 3) {
		size_t count = min(bytes->len - at, 3);
		u32 group = 0;

		for (size_t i = 0; i < count; i++)
			group |= (u32)(u8)bytes->data[at + i] << (16 - 8 * i);
		for (size_t i = 0; i < 4; i++)
			buf__putc(out, i <= count ? digits[group >> (18 - 6 * i) & 63] : '=');
	}
}

void encode__gzip(struct buf *out, const struct buf *bytes)
{
	z_stream stream = { .next_in = (u8 *)bytes->data };
	size_t left = bytes->len;
	int status;

	if (deflateInit2(&stream, GZIP_LEVEL, Z_DEFLATED, GZIP_WINDOW, 8, Z_DEFAULT_STRATEGY))
		out_of_memory();
	do {
		size_t offered = min(left, GZIP_STEP);

		stream.avail_in = offered;
		stream.next_out = (u8 *)buf__reserve(out, GZIP_STEP);
		stream.avail_out = GZIP_STEP;
		status = deflate(&stream, offered == left ? Z_FINISH : Z_NO_FLUSH);
		left -= offered - stream.avail_in;
		out->len += GZIP_STEP - stream.avail_out;
	} while (status == Z_OK);
	deflateEnd(&stream);
}
