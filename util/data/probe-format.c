// SPDX-License-Identifier: GPL-2.0-or-later
#include "data/probe-format.h"

#include <float.h>
#include <math.h>

#include "data/probe-field.h"

/* The field in hand. */
struct field {
	const struct tep_format_field *format;
	struct field_tag tag;
	struct cursor bytes; /* that are left to print */
	size_t element_size;
	bool is_behind_null;
};

static bool is_char_array(const struct tep_format_field *field)
{
	return starts_with(field->type, "char[") && !(field->flags & TEP_FIELD_IS_DYNAMIC);
}

/* The size of one element: the type is a string's place, or is named for its bits, as in s16. */
static size_t element_size(const struct tep_format_field *field)
{
	size_t bits = strchr("su", *field->type) ? strtoul(field->type + 1, NULL, 10) : 0;

	return field->flags & TEP_FIELD_IS_DYNAMIC ? sizeof(u32) : bits / 8 ?: (size_t)field->size;
}

static u64 take_number(struct cursor *bytes, size_t size)
{
	return size == 1 ? cursor__u8(bytes) :
	       size == 2 ? cursor__u16(bytes) :
	       size == 4 ? cursor__u32(bytes) :
			   cursor__u64(bytes);
}

/* Takes the next field that has a conversion, and the pointers that lead to it. */
static struct field take_field(const struct tep_format_field **next, struct cursor raw)
{
	struct field field = {};

	do {
		field.format = *next;
		field.tag = field_tag__parse(field.format->name);
		field.bytes = cursor__slice(raw, field.format->offset, field.format->size);
		field.element_size = element_size(field.format);
		*next = field.format->next;
		if (field.tag.kind == TAG_POINTER)
			field.is_behind_null |= !take_number(&field.bytes, field.element_size);
	} while (*next && field.tag.kind == TAG_POINTER);
	return field;
}

static void print_address(const struct probe_printer *printer, u64 address)
{
	u64 start = address;
	const char *name = printer->resolver ? printer->resolver(printer->context, &start) : NULL;

	buf__printf(printer->out, "%s%s0x%" PRIx64, name ?: "", name ? "+" : "",
		    name ? address - start : address);
}

/* With the fewest digits that read back as the same number. */
static void print_float(double value, bool is_single, struct buf *out)
{
	char text[32];
	int digits = 0;

	/* 100 would come out as 1e+02. */
	if (fabs(value) < (is_single ? 1e7 : 1e15) && value == (double)(s64)value) {
		buf__printf(out, "%.0f", value);
		return;
	}
	do
		snprintf(text, sizeof(text), "%.*g", ++digits, value);
	while (digits < DBL_DECIMAL_DIG &&
	       (is_single ? strtof(text, NULL) : strtod(text, NULL)) != value);
	buf__puts(out, text);
}

static void print_string(struct cursor string, struct buf *out)
{
	if (string.left)
		buf__escape(out, (const char *)string.next,
			    strnlen((const char *)string.next, string.left));
	else
		buf__puts(out, "(fault)");
}

static bool print_element(const struct probe_printer *printer, char conversion, struct field *field)
{
	if (is_char_array(field->format)) {
		struct cursor text = cursor__take(&field->bytes, field->bytes.left);

		print_string(field->is_behind_null ? (struct cursor){} : text, printer->out);
		return text.left;
	}

	u64 value = take_number(&field->bytes, field->element_size);
	int unused = 64 - 8 * (int)min(field->element_size, 8);

	if (field->tag.kind == TAG_FLOAT && conversion == 'g')
		print_float(field_tag__float(field->tag, value), field->tag.number == 32,
			    printer->out);
	else if (field->tag.kind == TAG_SIGNED && conversion == 'd')
		buf__decimal(printer->out, field_tag__signed(field->tag, value), 0, ' ');
	else if (conversion == 'x')
		buf__hex(printer->out, value, 0);
	else if (conversion == 'd')
		buf__decimal(printer->out, (s64)(value << unused) >> unused, 0, ' ');
	else if (conversion == 'u')
		buf__printf(printer->out, "%" PRIu64, value);
	else if (conversion == 'c')
		buf__escape(printer->out, &(char){ (char)value }, 1);
	else if (conversion == 'p')
		print_address(printer, value);
	else if (conversion == 's')
		print_string(cursor__slice(printer->raw, value & 0xffff, value >> 16),
			     printer->out);
	else
		return false;
	return !field->bytes.overrun;
}

/* The format has one conversion for each element of each field, in their order. */
static bool print(const struct tep_format_field *next, const char *format,
		  const struct probe_printer *printer)
{
	struct buf *out = printer->out;
	size_t start = out->len;
	struct field field = {};

	for (; *format; format++) {
		if (printer->only && *format == ' ' && field.format == printer->only)
			return true;
		if (*format != '%') {
			format += *format == '\\' && format[1];
			if (!printer->only || *format != '"')
				buf__putc(out, *format >= ' ' && *format <= '~' ? *format : '?');
			/* What came before the value of the one field is dropped. */
			if (printer->only && *format == '=')
				out->len = start;
			continue;
		}
		if (!field.bytes.left && next)
			field = take_field(&next, printer->raw);
		format += 1 + strspn(format + 1, "lL");
		if (!field.element_size || !print_element(printer, *format, &field))
			return false;
		format += *format == 'p' && format[1] == 'S';
	}
	return !next && !field.bytes.left && (!printer->only || field.format == printer->only);
}

bool probe_format__applies(const struct tep_event *event)
{
	return event->format.fields && starts_with(event->format.fields->name, "__probe_");
}

bool probe_format__print(const struct tep_event *event, const struct probe_printer *printer)
{
	size_t start = printer->out->len;

	if (probe_format__applies(event) && event->print_fmt.format &&
	    !(printer->only && starts_with(printer->only->name, "__probe_")) &&
	    print(event->format.fields, event->print_fmt.format, printer))
		return true;
	printer->out->len = start;
	return false;
}

void probe_format__name_fields(struct tep_event *event)
{
	for (struct tep_format_field *field = event->format.fields; field; field = field->next) {
		struct field_tag tag = field_tag__parse(field->name);

		if (tag.kind && field->alias == field->name)
			field->alias = xstrndup(field->name,
						field_tag__is_auxiliary(tag) ? 0 : tag.name_length);
	}
}
