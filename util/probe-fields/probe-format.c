// SPDX-License-Identifier: GPL-2.0-or-later
#include "probe-fields/probe-format.h"

#include <ctype.h>

#include "base/errno-name.h"
#include "probe-fields/probe-field.h"
#include "probe-fields/probe-label.h"
#include "probe-fields/probe-text.h"

/* The field being printed. */
struct field {
	const struct format_field *format;
	struct field_tag tag;
	struct cursor bytes; /* that are left to print */
	size_t element_size;
	u64 base; /* of an address */
};

/* The event being printed. */
struct printing {
	const struct probe_printer *printer;
	const struct tracepoint *tracepoint;
	const struct format_field *next;
	const char *member; /* the path of the last one, while its struct is open; else NULL */
	bool has_found;	    /* what ->printer->only names */
};

/* Each element of a __data_loc or __rel_loc field is the offset and length of a string. */
static size_t element_size(const struct format_field *field)
{
	if (field->storage != STORED_IN_PLACE)
		return sizeof(u32);
	return field->type.kind == CTYPE_ARRAY ? field->type.target->size : field->size;
}

/* Takes the next field that has a conversion, and the auxiliary ones before it. */
static struct field take_field(const struct format_field **next, struct cursor raw)
{
	struct field field = {};

	do {
		field.format = (*next)++;
		field.tag = field_tag__parse(field.format->name);
		field.bytes = cursor__slice(raw, field.format->offset, field.format->size);
		field.element_size = element_size(field.format);
		if (field.tag.kind == TAG_BASE)
			field.base = format_field__number(field.format, raw);
	} while ((*next)->name && field_tag__is_auxiliary(field.tag));
	return field;
}

static void print_address(const struct probe_printer *printer, u64 address)
{
	struct kernel_symbol symbol = evaluator__symbol(printer->evaluator, address);

	buf__printf(printer->out, "%s%s0x%" PRIx64, symbol.name ?: "", symbol.name ? "+" : "",
		    symbol.name ? symbol.offset : address);
}

static void print_string(struct cursor string, struct buf *out)
{
	if (string.left)
		buf__escape(out, (const char *)string.next,
			    strnlen((const char *)string.next, string.left));
	else
		buf__puts(out, "(fault)");
}

static void print_text(const struct printing *printing, const struct format_field *array,
		       bool is_quoted)
{
	struct buf *out = printing->printer->out;
	struct probe_text text =
		probe_text__read(printing->tracepoint, array, printing->printer->evaluator->raw);

	buf__fill(out, '"', is_quoted);
	if (text.is_fault)
		buf__puts(out, "(fault)");
	else if (text.bytes.left)
		buf__escape(out, (const char *)text.bytes.next, text.bytes.left);
	buf__fill(out, '"', is_quoted);
	buf__puts(out, text.is_cut && !text.is_fault ? "..." : "");
}

/* Of a field that is one number. */
static u64 value_of(const struct field *field, struct cursor raw)
{
	u64 bits = format_field__number(field->format, raw);

	return field->tag.kind == TAG_SIGNED ? (u64)field_tag__signed(field->tag, bits) : bits;
}

static void print_enum(const struct field *field, u64 value, struct buf *out)
{
	const char *name = probe_label__name_of(field->format->label, value);

	if (name)
		buf__text(out, name);
	else if (field->format->type.is_signed || field->tag.kind == TAG_SIGNED)
		buf__decimal(out, (s64)value, 0, ' ');
	else
		buf__printf(out, "%" PRIu64, value);
}

static void print_errno(const struct field *field, u64 value, struct buf *out)
{
	const struct probe_label *label = field->format->label;
	int negated = err_ptr__errno(value, field->format->size);
	const char *name = NULL;

	if (negated && label->negative_is_errno)
		name = errno__name(negated);
	else if (value <= MAX_ERRNO && label->positive_is_errno)
		name = errno__name((int)value);
	if (name)
		buf__printf(out, " (%s)", name);
}

static bool print_element(const struct probe_printer *printer, char conversion, struct field *field)
{
	u64 value = cursor__number(&field->bytes, field->element_size) + field->base;
	int unused = 64 - 8 * (int)min(field->element_size, 8);

	if (field->tag.kind == TAG_FLOAT && conversion == 'g')
		field_tag__print_float(field->tag, value, printer->out);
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

static void print_literal(char c, struct buf *out)
{
	buf__putc(out, c >= ' ' && c <= '~' ? c : '?');
}

/* The text up to @end has one conversion for each element of the field. */
static bool print_elements(const struct probe_printer *printer, const char *text, const char *end,
			   bool is_quoted, struct field *field)
{
	for (; text < end; text++) {
		if (*text != '%') {
			if (is_quoted || *text != '"')
				print_literal(*text, printer->out);
			continue;
		}
		text += 1 + strspn(text + 1, "lL");
		if (!field->element_size || !print_element(printer, *text, field))
			return false;
		text += *text == 'p' && text[1] == 'S';
	}
	return !field->bytes.left;
}

static bool print_value(const struct printing *printing, const char *text, const char *end,
			struct field *field)
{
	const struct probe_printer *printer = printing->printer;
	const struct probe_label *label =
		format_field__is_number(field->format) ? field->format->label : NULL;
	u64 value = label ? value_of(field, printer->evaluator->raw) : 0;
	bool is_quoted = !printer->only || printing->member;

	if (field->bytes.overrun)
		return false;
	if (probe_text__is_array(field->format))
		print_text(printing, field->format, is_quoted);
	else if (field->tag.kind == TAG_UNKNOWN)
		buf__putc(printer->out, '?');
	else if (label && label->name_count)
		print_enum(field, value, printer->out);
	else if (!print_elements(printer, text, end, is_quoted, field))
		return false;
	if (label)
		print_errno(field, value, printer->out);
	return true;
}

/* The length of the structs that two paths share, each with its dot. */
static size_t shared_length(const char *path, const char *other)
{
	size_t shared = 0;

	for (size_t i = 0; path[i] && path[i] == other[i]; i++)
		shared = path[i] == '.' ? i + 1 : shared;
	return shared;
}

/* Closes the open structs that are not among the first @kept characters of the last path. */
static void close_structs(struct printing *printing, size_t kept)
{
	for (const char *c = printing->member ? printing->member + kept : ""; *c; c++)
		buf__fill(printing->printer->out, '}', *c == '.');
	printing->member = NULL;
}

/*
 * Prints what comes before the value of p.a.x, such as " p={a={x=" or ",x=". Elements have numbers
 * in a path, which are not shown. A path that starts with a dot has no name either.
 */
static void print_head(struct printing *printing, const char *path)
{
	struct buf *out = printing->printer->out;
	size_t shared = shared_length(path, printing->member ?: "");

	close_structs(printing, shared);
	buf__puts(out, shared ? "," : printing->printer->only ? "" : " ");
	for (const char *name = path + shared;; name++) {
		size_t length = strcspn(name, ".");

		if (length && !isdigit((u8)*name)) {
			buf__escape(out, name, length);
			buf__putc(out, '=');
		}
		name += length;
		if (!*name)
			break;
		buf__putc(out, '{');
	}
	printing->member = strchr(path, '.') ? path : NULL;
}

/* The part of the field's path that is shown, or NULL if the field is not wanted. */
static const char *shown_path(const struct format_field *field, const char *only)
{
	if (!only)
		return field->alias;
	if (streq(field->name, only))
		return "";
	return alias__is_within(field->alias, only) ? field->alias + strlen(only) : NULL;
}

/* A word is " NAME=CONVERSION", or a part of the addresses that come first. */
static bool print_word(struct printing *printing, const char *word, const char *end)
{
	const struct probe_printer *printer = printing->printer;
	const char *equals = memchr(word, '=', end - word);
	struct field field = {};

	if (memchr(word, '%', end - word)) {
		if (!printing->next->name)
			return false;
		field = take_field(&printing->next, printer->evaluator->raw);
	}
	if (!equals || !field.format)
		return printer->only || print_elements(printer, word, end, true, &field);

	const char *path = shown_path(field.format, printer->only);

	if (!path)
		return true;
	printing->has_found = true;
	print_head(printing, path);
	return print_value(printing, equals + 1, end, &field);
}

static bool print(struct printing *printing, const char *format)
{
	for (const char *end; *format; format = end) {
		end = strchrnul(format + 1, ' ');
		if (!print_word(printing, format, end))
			return false;
	}
	close_structs(printing, 0);
	return !printing->next->name && (!printing->printer->only || printing->has_found);
}

bool probe_format__print(const struct print_format *format, const struct probe_printer *printer)
{
	const struct tracepoint *tracepoint = format->tracepoint;
	struct printing printing = { printer, tracepoint,
				     .next = tracepoint->fields + tracepoint->common_count };
	size_t start = printer->out->len;

	if (tracepoint->is_probe && format->string && print(&printing, format->string))
		return true;
	printer->out->len = start;
	return false;
}

void probe_format__name_fields(struct tracepoint *tracepoint, struct arena *arena)
{
	if (!tracepoint->is_probe)
		return;

	const char *labels = strlen(tracepoint->print_format) <= MAX_PRINT_FORMAT_SIZE ?
				     probe_labels__extract(tracepoint->print_format, arena) :
				     NULL;

	tracepoint__for_each_own_field(field, tracepoint) {
		struct field_tag tag = field_tag__parse(field->name);

		if (tag.kind)
			field->alias =
				arena__copy(arena, field->name,
					    field_tag__is_auxiliary(tag) ? 0 : tag.name_length);
		if (!labels || !*field->alias)
			continue;

		struct probe_label label = probe_label__find(labels, field->alias, arena);

		field->label = (const void *)arena__copy(arena, &label, sizeof(label));
		field->alias = label.path ?: field->alias;
	}
}
