// SPDX-License-Identifier: GPL-2.0-or-later
#include "data/probe-format.h"

#include "base/text.h"

/* The size of one element: the type is a string's place, or is named for its bits, as in s16. */
static size_t element_size(const struct tep_format_field *field)
{
	size_t bits = strchr("su", *field->type) ? strtoul(field->type + 1, NULL, 10) : 0;

	return field->flags & TEP_FIELD_IS_DYNAMIC ? sizeof(u32) : bits / 8 ?: (size_t)field->size;
}

static void print_address(const struct probe_printer *printer, u64 address)
{
	u64 start = address;
	const char *name = printer->resolver ? printer->resolver(printer->context, &start) : NULL;

	buf__printf(printer->out, "%s%s0x%" PRIx64, name ?: "", name ? "+" : "",
		    name ? address - start : address);
}

static bool print_element(const struct probe_printer *printer, char conversion,
			  struct cursor *field, size_t size)
{
	u64 value = size == 1 ? cursor__u8(field) :
		    size == 2 ? cursor__u16(field) :
		    size == 4 ? cursor__u32(field) :
				cursor__u64(field);
	struct cursor string = cursor__slice(printer->raw, value & 0xffff, value >> 16);
	int unused = 64 - 8 * (int)min(size, 8);

	if (conversion == 'x')
		buf__hex(printer->out, value, 0);
	else if (conversion == 'd')
		buf__decimal(printer->out, (s64)(value << unused) >> unused, 0, ' ');
	else if (conversion == 'u')
		buf__printf(printer->out, "%" PRIu64, value);
	else if (conversion == 'c')
		buf__escape(printer->out, &(char){ (char)value }, 1);
	else if (conversion == 'p')
		print_address(printer, value);
	else if (conversion == 's' && string.left)
		buf__escape(printer->out, (const char *)string.next,
			    strnlen((const char *)string.next, string.left));
	else if (conversion == 's')
		buf__puts(printer->out, "(fault)");
	return strchr("xducps", conversion) && conversion && !field->overrun;
}

/* The format has one conversion for each element of each field, in their order. */
static bool print(const struct tep_format_field *next, const char *format,
		  const struct probe_printer *printer)
{
	struct cursor field = {};
	size_t size = 0;

	for (; *format; format++) {
		if (*format != '%') {
			format += *format == '\\' && format[1];
			buf__putc(printer->out, *format >= ' ' && *format <= '~' ? *format : '?');
			continue;
		}
		if (!field.left && next) {
			field = cursor__slice(printer->raw, next->offset, next->size);
			size = element_size(next);
			next = next->next;
		}
		format += 1 + strspn(format + 1, "lL");
		if (!size || !print_element(printer, *format, &field, size))
			return false;
		format += *format == 'p' && format[1] == 'S';
	}
	return !next && !field.left;
}

bool probe_format__print(const struct tep_event *event, const struct probe_printer *printer)
{
	const struct tep_format_field *first = event->format.fields;
	size_t start = printer->out->len;

	if (first && starts_with(first->name, "__probe_") && event->print_fmt.format &&
	    print(first, event->print_fmt.format, printer))
		return true;
	printer->out->len = start;
	return false;
}
