// SPDX-License-Identifier: GPL-2.0-or-later
#include "tracepoint/conversion.h"

#include <ctype.h>

#include "base/errno-name.h"
#include "tracepoint/format.h"

static const char *parse_flags(const char *text, struct conversion *conversion)
{
	for (; *text && strchr("-+ #0", *text); text++) {
		conversion->left |= *text == '-';
		conversion->plus |= *text == '+';
		conversion->space |= *text == ' ';
		conversion->alternate |= *text == '#';
		conversion->zero |= *text == '0';
	}
	return text;
}

static const char *parse_count(const char *text, bool *is_taken, int *count)
{
	char *end;

	*is_taken = *text == '*';
	if (!isdigit((u8)*text))
		return text + *is_taken;

	u64 number = strtoull(text, &end, 10);

	*count = (int)min(number, INT32_MAX);
	return end;
}

static const char *parse_size(const char *text, u32 long_size, u8 *size)
{
	bool is_doubled = *text && text[1] == *text;

	if (*text == 'h') {
		*size = is_doubled ? 1 : 2;
		return text + 1 + is_doubled;
	}
	if (*text == 'L' || (*text == 'l' && is_doubled)) {
		*size = 8;
		return text + 1 + (*text == 'l');
	}

	bool is_long = *text && strchr("lzZt", *text);

	*size = is_long ? long_size : 4;
	return text + is_long;
}

const char *conversion__parse(const char *text, u32 long_size, struct arena *arena,
			      struct conversion *conversion)
{
	size_t length = 0;

	*conversion = (struct conversion){ .width = NOT_GIVEN, .precision = NOT_GIVEN };
	text = parse_flags(text, conversion);
	text = parse_count(text, &conversion->takes_width, &conversion->width);
	if (*text == '.')
		text = parse_count(text + 1, &conversion->takes_precision, &conversion->precision);
	text = parse_size(text, long_size, &conversion->size);
	if (!*text || !strchr("diouxXcsp%", *text))
		return NULL;
	conversion->letter = *text++;
	while (conversion->letter == 'p' && isalnum((u8)text[length]))
		length++;
	conversion->extension = arena__copy(arena, text, length);
	return text + length;
}

/* Writes backwards from @end, and returns the first digit. */
static char *write_digits(char letter, u64 number, char *end)
{
	const char *digits = letter == 'X' ? "0123456789ABCDEF" : "0123456789abcdef";
	u32 bits = letter == 'o' ? 3 : letter == 'x' || letter == 'X' ? 4 : 0;

	do {
		*--end = digits[bits ? number & ((1U << bits) - 1) : number % 10];
		number = bits ? number >> bits : number / 10;
	} while (number);
	return end;
}

static const char *integer_prefix(const struct conversion *conversion, u64 number)
{
	if (conversion->letter == 'd' || conversion->letter == 'i')
		return (s64)number < 0	 ? "-" :
		       conversion->plus	 ? "+" :
		       conversion->space ? " " :
					   "";
	if (!conversion->alternate || conversion->letter == 'u')
		return "";
	if (conversion->letter == 'o')
		return number ? "0" : "";
	return conversion->letter == 'X' ? "0X" : "0x";
}

void conversion__print_integer(const struct conversion *conversion, u64 number, struct buf *out)
{
	bool is_signed = conversion->letter == 'd' || conversion->letter == 'i';

	number = extend_integer(number, conversion->size, is_signed);

	const char *prefix = integer_prefix(conversion, number);
	char digits[24], *end = digits + sizeof(digits);
	char *first = write_digits(conversion->letter, *prefix == '-' ? -number : number, end);
	int length = (int)(end - first), zeroes = max(conversion->precision - length, 0);
	int padding = max(conversion->width - (int)strlen(prefix) - zeroes - length, 0);

	if (conversion->zero && !conversion->left) {
		zeroes += padding;
		padding = 0;
	}
	if (padding && !conversion->left)
		buf__fill(out, ' ', padding);
	if (*prefix)
		buf__puts(out, prefix);
	if (zeroes)
		buf__fill(out, '0', zeroes);
	buf__add(out, first, length);
	if (conversion->left)
		buf__fill(out, ' ', padding);
}

static void pad(const struct conversion *conversion, size_t start, struct buf *out)
{
	size_t length = out->len - start;

	if (conversion->width <= 0 || (size_t)conversion->width <= length)
		return;

	size_t padding = conversion->width - length;

	buf__fill(out, ' ', padding);
	if (!conversion->left) {
		memmove(out->data + start + padding, out->data + start, length);
		memset(out->data + start, ' ', padding);
	}
}

void conversion__fit(const struct conversion *conversion, size_t start, struct buf *out)
{
	if (conversion->precision != NOT_GIVEN)
		out->len = min(out->len, start + conversion->precision);
	pad(conversion, start, out);
}

int err_ptr__errno(u64 address, u32 long_size)
{
	s64 number = (s64)extend_integer(address, long_size, true);

	return number < 0 && number >= -MAX_ERRNO ? (int)-number : 0;
}

bool conversion__print_bad_pointer(struct value value, u32 long_size, struct buf *out)
{
	if (!value__is_number(value) ||
	    (value.number >= SMALLEST_PAGE && !err_ptr__errno(value.number, long_size)))
		return false;
	buf__puts(out, value.number ? "(efault)" : "(null)");
	return true;
}

static bool print_string(const struct conversion *conversion, struct value value,
			 const struct evaluator *evaluator, struct buf *out)
{
	struct cursor text = evaluator__text(evaluator, value);
	size_t start = out->len;

	if (conversion->precision != NOT_GIVEN)
		text.left = min(text.left, (size_t)conversion->precision);
	if (!text.overrun)
		buf__add(out, text.next, cursor__text_length(text));
	else if (!conversion__print_bad_pointer(value, evaluator->long_size, out))
		return false;
	conversion__fit(conversion, start, out);
	return true;
}

bool conversion__print(const struct conversion *conversion, struct value value,
		       const struct evaluator *evaluator, struct buf *out)
{
	size_t start = out->len;

	if (conversion->width > MAX_WIDTH)
		return false;
	if (conversion->letter == 's')
		return print_string(conversion, value, evaluator, out);
	if (value.bytes || conversion->precision > MAX_WIDTH)
		return false;
	if (conversion->letter != 'c') {
		conversion__print_integer(conversion, value.number, out);
		return true;
	}
	/* Formats print a zero byte where they want no character. */
	if ((u8)value.number)
		buf__putc(out, (char)value.number);
	pad(conversion, start, out);
	return true;
}
