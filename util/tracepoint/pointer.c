// SPDX-License-Identifier: GPL-2.0-or-later
#include "tracepoint/pointer.h"

#include <time.h>

#include "base/errno-name.h"
#include "base/text.h"
#include "tracepoint/format.h"
#include "tracepoint/network.h"

#define MAX_HEX_BYTES 64

static void print_address(struct conversion conversion, u64 address, u32 long_size, struct buf *out)
{
	/*
	 * The kernel would print a hash of the pointer; the 0x shows that this is the real value.
	 */
	conversion.alternate =
		*conversion.extension != 'x' && address && !err_ptr__errno(address, long_size);
	conversion.letter = 'x';
	conversion.size = long_size;
	if (conversion.width == NOT_GIVEN) {
		conversion.width = 2 * ((int)long_size + conversion.alternate);
		conversion.zero = true;
	}
	conversion__print_integer(&conversion, address, out);
}

static void print_error(int error, struct buf *out)
{
	const char *name = errno__name(error);

	if (name)
		buf__printf(out, "-%s", name);
	else
		buf__decimal(out, -error, 0, ' ');
}

static void print_symbol(char kind, u64 address, const struct evaluator *evaluator, struct buf *out)
{
	/* A return address may lie just past the function that called. */
	bool is_return = kind == 'B';
	struct kernel_symbol symbol = evaluator__symbol(evaluator, address - is_return);

	buf__puts(out, symbol.name ?: "0x");
	if (!symbol.name) {
		buf__hex(out, address, 0);
		return;
	}
	if (kind != 's' && kind != 'f') {
		buf__puts(out, "+0x");
		buf__hex(out, symbol.offset + is_return, 0);
		buf__puts(out, "/0x");
		buf__hex(out, symbol.size, 0);
	}
	if (symbol.module)
		buf__printf(out, " %s", symbol.module);
}

void hex_bytes__print(struct cursor bytes, char separator, struct buf *out)
{
	while (bytes.left) {
		u8 byte = cursor__u8(&bytes);

		buf__hex(out, byte >> 4, 0);
		buf__hex(out, byte & 15, 0);
		if (separator && bytes.left)
			buf__putc(out, separator);
	}
}

static bool print_hex(char style, int count, struct cursor bytes, struct buf *out)
{
	char separator = style == 'C' ? ':' : style == 'D' ? '-' : style == 'N' ? '\0' : ' ';

	bytes = cursor__take(&bytes, min(count, MAX_HEX_BYTES));
	hex_bytes__print(bytes, separator, out);
	return !bytes.overrun;
}

/* The bits of a bitmap from @first to the end of their long. */
static u64 bits_from(struct cursor bytes, size_t first, u32 long_size)
{
	struct cursor word = cursor__slice(bytes, first / 8 / long_size * long_size, long_size);

	return cursor__number(&word, long_size) >> first % (8 * long_size);
}

static bool holds_bits(struct cursor bytes, size_t bits, u32 long_size)
{
	return !bytes.overrun && ALIGN_UP(bits, 8 * long_size) / 8 <= bytes.left;
}

bool bitmap__print(struct cursor bytes, size_t bits, u32 long_size, struct buf *out)
{
	if (!holds_bits(bytes, bits, long_size))
		return false;
	while (bits) {
		int count = (int)((bits - 1) % 32) + 1;

		bits -= count;
		buf__printf(out, "%0*" PRIx64 "%s", (count + 3) / 4,
			    bits_from(bytes, bits, long_size) & (UINT64_MAX >> (64 - count)),
			    bits ? "," : "");
	}
	return true;
}

static bool print_bit_list(struct cursor bytes, size_t bits, u32 long_size, struct buf *out)
{
	const char *separator = "";

	if (!holds_bits(bytes, bits, long_size))
		return false;
	for (size_t first = 0, end; first < bits; first = end + 1) {
		for (end = first; end < bits && bits_from(bytes, end, long_size) & 1;)
			end++;
		if (end == first)
			continue;
		buf__printf(out, "%s%zu", separator, first);
		if (end - first > 1)
			buf__printf(out, "-%zu", end - 1);
		separator = ",";
	}
	return true;
}

/* The letter of a short escape that @classes allow for the byte, or 0. */
static char escape_letter(u8 byte, const char *classes)
{
	static const char bytes[] = "\f\n\r\t\v\\\a\033\"", letters[] = "fnrtv\\ae\"0";
	const char *found = strchr(bytes, byte);

	if (!found)
		return 0;

	char class = !byte ? 'n' : byte >= '\t' && byte <= '\r' ? 's' : 'c';

	return strchr(classes, class) || strchr(classes, 'a') ? letters[found - bytes] : 0;
}

static bool print_escaped(const char *classes, int count, struct cursor bytes, struct buf *out)
{
	classes = strspn(classes, "achnops") ? classes : "ap";
	for (bytes = cursor__take(&bytes, count); bytes.left;) {
		u8 byte = cursor__u8(&bytes);
		/* The kernel's characters are those of Latin-1. */
		bool is_kept = strchr(classes, 'p') && (byte & 0x7f) >= ' ' && byte != 0x7f;
		char letter = escape_letter(byte, classes);

		if (!is_kept && letter)
			buf__printf(out, "\\%c", letter);
		else if (!is_kept && strpbrk(classes, "ao"))
			buf__printf(out, "\\%03o", byte);
		else if (!is_kept && strchr(classes, 'h'))
			buf__printf(out, "\\x%02x", byte);
		else
			buf__putc(out, (char)byte);
	}
	return !bytes.overrun;
}

static bool print_uuid(char style, struct cursor bytes, struct buf *out)
{
	static const u8 little_endian[16] = {
		3, 2, 1, 0, 5, 4, 7, 6, 8, 9, 10, 11, 12, 13, 14, 15
	};
	const u8 *uuid = cursor__bytes(&bytes, sizeof(little_endian));

	for (size_t i = 0; uuid && i < sizeof(little_endian); i++) {
		u8 byte = uuid[style == 'l' || style == 'L' ? little_endian[i] : i];

		buf__printf(out, style == 'B' || style == 'L' ? "%02X" : "%02x", byte);
		buf__puts(out, i == 3 || i == 5 || i == 7 || i == 9 ? "-" : "");
	}
	return uuid;
}

/* The size of phys_addr_t and its like depends on the kernel's build, so the field's is taken. */
static bool print_wide_number(struct cursor bytes, struct buf *out)
{
	int size = bytes.left < 8 ? 4 : 8;

	buf__printf(out, "0x%0*" PRIx64, 2 * size, cursor__number(&bytes, size));
	return !bytes.overrun;
}

static bool print_fourcc(struct cursor bytes, struct buf *out)
{
	u32 code = cursor__u32(&bytes);

	for (int shift = 0; shift < 32; shift += 8) {
		u8 c = (code & INT32_MAX) >> shift;

		buf__putc(out, c >= ' ' && c <= '~' ? (char)c : '.');
	}
	buf__printf(out, " %s-endian (0x%08x)", code >> 31 ? "big" : "little", code);
	return !bytes.overrun;
}

/* R is a struct rtc_time, which starts like a struct tm, and T a count of seconds. */
static bool read_time(char kind, struct cursor bytes, struct tm *tm)
{
	int *members[] = { &tm->tm_sec,	 &tm->tm_min, &tm->tm_hour,
			   &tm->tm_mday, &tm->tm_mon, &tm->tm_year };

	if (kind == 'T') {
		time_t seconds = (time_t)cursor__u64(&bytes);

		return !bytes.overrun && gmtime_r(&seconds, tm);
	}
	for (size_t i = 0; i < ARRAY_SIZE(members); i++)
		*members[i] = (int)cursor__u32(&bytes);
	return kind == 'R' && !bytes.overrun;
}

static bool print_time(const char *style, struct cursor bytes, struct buf *out)
{
	struct tm tm = {};

	if (!read_time(*style++, bytes, &tm))
		return false;

	bool is_raw = strchr(style, 'r');

	if (*style != 't')
		buf__printf(out, "%04lld-%02lld-%02d", tm.tm_year + (is_raw ? 0 : 1900LL),
			    tm.tm_mon + (is_raw ? 0 : 1LL), tm.tm_mday);
	if (*style != 't' && *style != 'd')
		buf__putc(out, strchr(style, 's') ? ' ' : 'T');
	if (*style != 'd')
		buf__printf(out, "%02d:%02d:%02d", tm.tm_hour, tm.tm_min, tm.tm_sec);
	return true;
}

/* Those that are padded like a string. */
static bool print_text(const char *extension, struct cursor bytes, struct buf *out)
{
	switch (*extension) {
	case 'M':
	case 'm':
		return network__print_mac(extension, bytes, out);
	case 'I':
	case 'i':
		return network__print_ip(extension, bytes, out);
	case 'U':
		return print_uuid(extension[1], bytes, out);
	case 't':
		return print_time(extension + 1, bytes, out);
	default:
		return starts_with(extension, "4cc") && print_fourcc(bytes, out);
	}
}

/* Those that take their width for a count of bytes or bits. */
static bool print_counted(const struct conversion *conversion, struct cursor bytes, u32 long_size,
			  struct buf *out)
{
	const char *extension = conversion->extension;
	int count = conversion->width == NOT_GIVEN ? *extension != 'b' : conversion->width;

	if (*extension == 'h')
		return print_hex(extension[1], count, bytes, out);
	if (*extension == 'E')
		return print_escaped(extension + 1, count, bytes, out);
	return extension[1] == 'l' ? print_bit_list(bytes, count, long_size, out) :
				     bitmap__print(bytes, count, long_size, out);
}

static bool print_by_reference(const struct conversion *conversion, struct value value,
			       const struct evaluator *evaluator, struct buf *out)
{
	struct cursor bytes = evaluator__bytes(evaluator, value);
	const char *extension = conversion->extension;
	bool is_counted = strchr("hEb", *extension);
	size_t start = out->len;

	if (is_counted && !conversion->width)
		return true;
	if (is_counted && !bytes.overrun)
		return print_counted(conversion, bytes, evaluator->long_size, out);
	if (!bytes.overrun && (*extension == 'a' || starts_with(extension, "NF")))
		return print_wide_number(bytes, out);
	if (conversion->width > MAX_WIDTH ||
	    !(bytes.overrun ? conversion__print_bad_pointer(value, evaluator->long_size, out) :
			      print_text(extension, bytes, out)))
		return false;
	conversion__fit(conversion, start, out);
	return true;
}

bool pointer__print(const struct conversion *conversion, struct value value,
		    const struct evaluator *evaluator, struct buf *out)
{
	const char *extension = conversion->extension;
	/* %pf and %pF are what old kernels call %ps and %pS. */
	bool is_symbol = *extension && strchr("SsBFf", *extension) && !starts_with(extension, "fw");
	size_t start = out->len;

	if (!is_symbol && !strchr("xKe", *extension))
		return print_by_reference(conversion, value, evaluator, out);
	if (value.bytes || conversion->width > MAX_WIDTH || conversion->precision > MAX_WIDTH)
		return false;

	u64 address = extend_integer(value.number, evaluator->long_size, false);
	int error = *extension == 'e' ? err_ptr__errno(address, evaluator->long_size) : 0;

	if (!is_symbol && !error) {
		print_address(*conversion, address, evaluator->long_size, out);
		return true;
	}
	if (error)
		print_error(error, out);
	else
		print_symbol(*extension, address, evaluator, out);
	conversion__fit(conversion, start, out);
	return true;
}
