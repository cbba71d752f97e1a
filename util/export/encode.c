// SPDX-License-Identifier: GPL-2.0-or-later
#include "export/encode.h"

#include "base/text.h"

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
