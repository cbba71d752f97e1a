// SPDX-License-Identifier: GPL-2.0-or-later
#include "base/buf.h"

#include <stdio.h>

#include "base/utf8.h"

void buf__grow(struct buf *buf, size_t extra)
{
	if (extra > SIZE_MAX / 4 - buf->len)
		out_of_memory();
	buf->capacity = max(buf->capacity * 2, buf->len + extra + 64);
	buf->data = xreallocarray(buf->data, buf->capacity, 1);
}

void buf__free(struct buf *buf)
{
	free(buf->data);
	*buf = (struct buf){};
}

void buf__vprintf(struct buf *buf, const char *format, va_list args)
{
	char *end = buf__reserve(buf, 63);
	size_t room = buf->capacity - buf->len;
	va_list again;

	va_copy(again, args);
	int length = vsnprintf(end, room, format, args);

	if (length > 0 && (size_t)length >= room)
		vsnprintf(buf__reserve(buf, length), (size_t)length + 1, format, again);
	va_end(again);
	buf->len += max(length, 0);
}

void buf__printf(struct buf *buf, const char *format, ...)
{
	va_list args;

	va_start(args, format);
	buf__vprintf(buf, format, args);
	va_end(args);
}

#define TENS(d) d "0" d "1" d "2" d "3" d "4" d "5" d "6" d "7" d "8" d "9"

/* Two digits at a time halve the chain of divisions. */
static const char digit_pairs[] = TENS("0") TENS("1") TENS("2") TENS("3") TENS("4") TENS("5")
	TENS("6") TENS("7") TENS("8") TENS("9");

void buf__decimal(struct buf *buf, s64 value, size_t width, char pad)
{
	u64 rest = value < 0 ? -(u64)value : (u64)value;
	size_t size = 1 + (value < 0);

	for (u64 limit = 10; limit <= rest; limit *= 10)
		size++;
	size = max(size, width);

	char *first = buf__reserve(buf, max(size, 16)), *next = first + size;

	/* Most numbers are narrow, and a call of memset() would cost more than their digits. */
	if (size <= 16)
		memset(first, pad, 16);
	else
		memset(first, pad, size);
	for (; rest >= 100; rest /= 100)
		memcpy(next -= 2, &digit_pairs[2 * (rest % 100)], 2);
	*--next = digit_pairs[2 * rest + 1];
	if (rest >= 10)
		*--next = digit_pairs[2 * rest];
	if (value < 0)
		*--next = '-';
	buf->len += size;
}

void buf__hex(struct buf *buf, u64 value, size_t width)
{
	size_t digits = (67 - __builtin_clzll(value | 1)) / 4, size = max(digits, width);
	char *first = buf__reserve(buf, size);

	memset(first, ' ', size - digits);
	for (char *next = first + size; digits--; value >>= 4)
		*--next = "0123456789abcdef"[value & 15];
	buf->len += size;
}

void buf__percent(struct buf *buf, double percent, size_t width)
{
	/* Most rows of a long report are 0.00%, and printf is slow with doubles. */
	if (percent >= 0 && percent < 0.004) {
		buf__fill(buf, ' ', max(width, 5) - 5);
		buf__puts(buf, "0.00%");
	} else {
		buf__printf(buf, "%*.2f%%", width ? (int)width - 1 : 0, percent);
	}
}

void buf__seconds(struct buf *buf, u64 time, size_t width, bool nanoseconds)
{
	u64 fraction = time % 1000000000;

	buf__decimal(buf, (s64)(time / 1000000000), width, ' ');
	buf__putc(buf, '.');
	buf__decimal(buf, (s64)(nanoseconds ? fraction : fraction / 1000), nanoseconds ? 9 : 6,
		     '0');
}

void buf__duration(struct buf *buf, u64 nanoseconds)
{
	static const char *const units[] = { "ns", "us", "ms", "s" };
	double value = (double)nanoseconds;
	size_t unit = 0;

	for (; value >= 999.5 && unit + 1 < ARRAY_SIZE(units); unit++)
		value /= 1000;
	buf__printf(buf, "%.*f %s",
		    !unit || value >= 99.95 ? 0 :
		    value >= 9.995	    ? 1 :
					      2,
		    value, units[unit]);
}

void buf__size(struct buf *buf, u64 bytes)
{
	int power = bytes < 1024 ? 0 : (63 - __builtin_clzll(bytes)) / 10;

	if (power)
		buf__printf(buf, "%.1f %ciB", (double)bytes / (double)(1ULL << 10 * power),
			    " KMGTPE"[power]);
	else
		buf__printf(buf, "%" PRIu64 " B", bytes);
}

static bool is_printable_ascii(u8 byte)
{
	return byte >= ' ' && byte < 0x7f;
}

/* The size of the C0 code, DEL or C1 code (U+0080 to U+009F) that starts valid UTF-8, or 0. */
static size_t control_code_size(const u8 *text)
{
	if (*text < ' ' || *text == 0x7f)
		return 1;
	return *text == 0xc2 && text[1] < 0xa0 ? 2 : 0;
}

static void add_hex_escapes(struct buf *buf, const char *bytes, size_t count)
{
	while (count--)
		buf__printf(buf, "\\x%02x", (u8)*bytes++);
}

void buf__escape(struct buf *buf, const char *text, size_t length)
{
	size_t copied = 0, valid_end = 0;

	for (size_t at = 0; at < length;) {
		if (is_printable_ascii(text[at])) {
			at++;
			continue;
		}
		if (at >= valid_end)
			valid_end = at + utf8__valid_length(text + at, length - at);

		size_t escaped = at < valid_end ? control_code_size((const u8 *)text + at) : 1;

		if (!escaped) {
			at++;
			continue;
		}
		buf__add(buf, text + copied, at - copied);
		add_hex_escapes(buf, text + at, escaped);
		copied = at += escaped;
	}
	buf__add(buf, text + copied, length - copied);
}

void buf__field(struct buf *buf, const char *prefix, const char *text, const char *separator)
{
	buf__puts(buf, prefix);
	for (const char *found; (found = strstr(text, separator));
	     text = found + strlen(separator)) {
		buf__add(buf, text, found - text);
		buf__putc(buf, '.');
	}
	buf__puts(buf, text);
}

char *buf__string(struct buf *buf)
{
	*buf__reserve(buf, 0) = '\0';
	return buf->data;
}

char *buf__detach(struct buf *buf)
{
	char *text = buf__string(buf);

	*buf = (struct buf){};
	return text;
}
