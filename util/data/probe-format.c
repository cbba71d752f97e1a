// SPDX-License-Identifier: GPL-2.0-or-later
#include "data/probe-format.h"

#include <float.h>
#include <math.h>
#include <stdio.h>

#include "data/probe-field.h"

/* The field being printed. */
struct field {
	const struct format_field *format;
	struct field_tag tag;
	struct cursor bytes; /* that are left to print */
	size_t element_size;
	bool is_behind_null;
};

static bool is_char_array(const struct format_field *field)
{
	return field->type.kind == CTYPE_ARRAY && field->storage == STORED_IN_PLACE &&
	       streq(field->type_name, "char");
}

/* Each element of a __data_loc or __rel_loc field is the offset and length of a string. */
static size_t element_size(const struct format_field *field)
{
	if (field->storage != STORED_IN_PLACE)
		return sizeof(u32);
	return field->type.kind == CTYPE_ARRAY ? field->type.target->size : field->size;
}

/* Takes the next field that has a conversion, and the pointers that lead to it. */
static struct field take_field(const struct format_field **next, struct cursor raw)
{
	struct field field = {};

	do {
		field.format = (*next)++;
		field.tag = field_tag__parse(field.format->name);
		field.bytes = cursor__slice(raw, field.format->offset, field.format->size);
		field.element_size = element_size(field.format);
		if (field.tag.kind == TAG_POINTER)
			field.is_behind_null |= !cursor__number(&field.bytes, field.element_size);
	} while ((*next)->name && field.tag.kind == TAG_POINTER);
	return field;
}

static void print_address(const struct probe_printer *printer, u64 address)
{
	struct kernel_symbol symbol = evaluator__symbol(printer->evaluator, address);

	buf__printf(printer->out, "%s%s0x%" PRIx64, symbol.name ?: "", symbol.name ? "+" : "",
		    symbol.name ? symbol.offset : address);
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

	u64 value = cursor__number(&field->bytes, field->element_size);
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
		print_string(cursor__slice(printer->evaluator->raw, value & 0xffff, value >> 16),
			     printer->out);
	else
		return false;
	return !field->bytes.overrun;
}

/* The format has one conversion for each element of each field, in their order. */
static bool print(const struct format_field *next, const char *format,
		  const struct probe_printer *printer)
{
	struct buf *out = printer->out;
	size_t start = out->len;
	struct field field = {};

	for (; *format; format++) {
		if (printer->only && *format == ' ' && field.format == printer->only)
			return true;
		if (*format != '%') {
			if (!printer->only || *format != '"')
				buf__putc(out, *format >= ' ' && *format <= '~' ? *format : '?');
			/* What came before the value of the one field is dropped. */
			if (printer->only && *format == '=')
				out->len = start;
			continue;
		}
		if (!field.bytes.left && next->name)
			field = take_field(&next, printer->evaluator->raw);
		format += 1 + strspn(format + 1, "lL");
		if (!field.element_size || !print_element(printer, *format, &field))
			return false;
		format += *format == 'p' && format[1] == 'S';
	}
	return !next->name && !field.bytes.left &&
	       (!printer->only || field.format == printer->only);
}

bool probe_format__print(const struct print_format *format, const struct probe_printer *printer)
{
	const struct tracepoint *tracepoint = format->tracepoint;
	size_t start = printer->out->len;

	if (tracepoint->is_probe && format->string &&
	    !(printer->only && starts_with(printer->only->name, "__probe_")) &&
	    print(tracepoint->fields + tracepoint->common_count, format->string, printer))
		return true;
	printer->out->len = start;
	return false;
}

void probe_format__name_fields(struct tracepoint *tracepoint, struct arena *arena)
{
	tracepoint__for_each_own_field(field, tracepoint) {
		struct field_tag tag = field_tag__parse(field->name);

		if (tracepoint->is_probe && tag.kind)
			field->alias =
				arena__copy(arena, field->name,
					    field_tag__is_auxiliary(tag) ? 0 : tag.name_length);
	}
}
