// SPDX-License-Identifier: GPL-2.0-or-later
#include "base/utf8.h"

#include <iconv.h>

#define UNICODE_MAX 0x10ffff

/* Decodes up to @room characters, moves *@next past them, and returns their number. */
static size_t decode(iconv_t decoder, const char **next, const char *end, wchar_t *codes,
		     size_t room)
{
	size_t in_left = end - *next, out_left = room * sizeof(*codes);
	char *out = (char *)codes;

	iconv(decoder, (char **)next, &in_left, &out, &out_left);
	return room - out_left / sizeof(*codes);
}

/*
 * This iconv conversion is built into libc, while mbrtowc() would need the files of a UTF-8 locale,
 * which an initramfs or a small container lacks.
 */
static const char *skip_valid(const char *next, const char *end)
{
	iconv_t decoder = iconv_open("WCHAR_T", "UTF-8");
	wchar_t codes[256];
	size_t valid;

	if ((intptr_t)decoder == -1)
		out_of_memory();
	do {
		const char *start = next;
		size_t count = decode(decoder, &next, end, codes, ARRAY_SIZE(codes));

		/* glibc still accepts the 31-bit codes that RFC 3629 removed. */
		for (valid = 0; valid < count && codes[valid] <= UNICODE_MAX;)
			valid++;
		if (valid < count) {
			next = start;
			decode(decoder, &next, end, codes, valid);
		}
	} while (valid == ARRAY_SIZE(codes));
	iconv_close(decoder);
	return next;
}

size_t utf8__valid_length(const char *text, size_t length)
{
	size_t ascii = 0;

	while (ascii < length && (u8)text[ascii] < 0x80)
		ascii++;
	return ascii < length ? (size_t)(skip_valid(text + ascii, text + length) - text) : length;
}

size_t utf8__count(const char *text)
{
	size_t count = 0;

	for (; *text; text++)
		count += ((u8)*text & 0xc0) != 0x80;
	return count;
}
