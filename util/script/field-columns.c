// SPDX-License-Identifier: GPL-2.0-or-later
#include "script/field-columns.h"

#include <ctype.h>
#include <math.h>

#include "base/intern.h"
#include "output/json.h"
#include "probe-fields/probe-text.h"

#define SEPARATOR "__"

static void add_identifier(struct buf *name, const char *text)
{
	for (; *text; text++) {
		if (*text == '.' || *text == ':')
			buf__puts(name, SEPARATOR);
		else
			buf__putc(name, isascii(*text) && isalnum(*text) ? *text : '_');
	}
}

/* DuckDB does not tell names apart by their case. */
static bool is_new_name(struct intern_table *taken, struct buf *name)
{
	AUTO_FREE char *lower = text__lower(xstrdup(buf__string(name)));
	u32 id;

	return intern__insert(taken, lower, name->len, &id);
}

static void name_column(struct field_column *column, const char *event, struct intern_table *taken,
			struct arena *arena)
{
	AUTO_BUF struct buf name = {};

	add_identifier(&name, event);
	buf__puts(&name, SEPARATOR);
	add_identifier(&name, column->field->alias);
	for (size_t length = name.len, number = 2; !is_new_name(taken, &name); number++) {
		name.len = length;
		buf__printf(&name, "_%zu", number);
	}
	column->head = arena__printf(arena, ",\"%s\":", buf__string(&name));
	column->head_size = strlen(column->head);
}

static bool holds_chars(const struct format_field *field)
{
	return format_field__is_text(field) &&
	       (streq(field->type_name, "char") || streq(field->type_name, "const char"));
}

static void choose_kind(struct field_column *column, bool is_probe)
{
	const struct format_field *field = column->field;
	struct ctype element = field->type.kind == CTYPE_ARRAY ? *field->type.target : field->type;

	/* What the format does not explain is given as its bytes. */
	column->number = ctype__is_scalar(element) && is_number_size(element.size) ?
				 element :
				 ctype__integer(1, false);
	if (column->tag.kind == TAG_UNKNOWN)
		column->kind = COLUMN_NULL;
	else if (is_probe && field->storage == STORED_DATA_LOC)
		column->kind =
			field->size > sizeof(u32) ? COLUMN_PROBE_STRINGS : COLUMN_PROBE_STRING;
	else if (is_probe && probe_text__is_array(field))
		column->kind = COLUMN_PROBE_CHARS;
	else if (holds_chars(field))
		column->kind = COLUMN_TEXT;
	else
		column->kind = format_field__is_number(field) ? COLUMN_NUMBER : COLUMN_NUMBERS;
}

struct field_columns field_columns__of(const struct tracepoint *tracepoint, const char *event,
				       struct arena *arena)
{
	struct field_columns columns = { .tracepoint = tracepoint };
	AUTO_INTERN struct intern_table taken = {};
	const struct format_field *base = NULL;
	AUTO_FREE char *own_name = tracepoint__name(tracepoint);

	/* The tracepoint of a temporary probe has another name in each run. */
	if (!tracepoint->is_probe || starts_with(event, own_name))
		event = own_name;
	columns.all = arena__alloc(arena, (tracepoint->field_count + 1) * sizeof(*columns.all));
	tracepoint__for_each_own_field(field, tracepoint) {
		struct field_tag tag =
			tracepoint->is_probe ? field_tag__parse(field->name) : (struct field_tag){};

		if (tag.kind == TAG_BASE)
			base = field;
		if (!*field->alias)
			continue;

		struct field_column *column = &columns.all[columns.count++];

		*column = (struct field_column){ .field = field, .base = take(base), .tag = tag };
		name_column(column, event, &taken, arena);
		choose_kind(column, tracepoint->is_probe);
	}
	return columns;
}

/* A whole number gets a fraction, so that a reader which guesses types takes it for a float. */
static void print_float(const struct field_column *column, u64 bits, struct buf *out)
{
	double value = field_tag__float(column->tag, bits);
	size_t start = out->len;

	if (!isfinite(value)) {
		buf__puts(out, "null");
		return;
	}
	field_tag__print_float(column->tag, bits, out);
	if (!strpbrk(buf__string(out) + start, ".e"))
		buf__puts(out, ".0");
}

static void print_number(const struct field_column *column, u64 bits, struct buf *out)
{
	struct ctype type = column->number;

	if (column->tag.kind == TAG_FLOAT)
		print_float(column, bits, out);
	else if (column->tag.kind == TAG_SIGNED)
		buf__decimal(out, field_tag__signed(column->tag, bits), 0, ' ');
	else if (type.kind == CTYPE_POINTER || column->base)
		json__hex(&JSON_VALUE(out), NULL, bits);
	else if (type.kind == CTYPE_BOOL)
		buf__puts(out, bits ? "true" : "false");
	else if (type.is_signed)
		buf__decimal(out, (s64)extend_integer(bits, type.size, true), 0, ' ');
	else
		json__u64(&JSON_VALUE(out), NULL, bits);
}

static void print_numbers(const struct field_column *column, struct cursor bytes, struct buf *out)
{
	buf__putc(out, '[');
	for (size_t i = 0; bytes.left >= column->number.size; i++) {
		buf__fill(out, ',', i > 0);
		print_number(column, cursor__number(&bytes, column->number.size), out);
	}
	buf__putc(out, ']');
}

static void print_text(struct cursor bytes, struct buf *out)
{
	json__text(&JSON_VALUE(out), NULL, (const char *)bytes.next, cursor__text_length(bytes));
}

static void print_probe_chars(struct probe_text text, struct buf *out)
{
	if (text.is_fault) {
		buf__puts(out, "null");
		return;
	}
	json__text(&JSON_VALUE(out), NULL, (const char *)text.bytes.next, text.bytes.left);
	if (text.is_cut) {
		out->len--;
		buf__puts(out, "...\"");
	}
}

/* Each place is a string's offset and length. One that could not be read has no bytes at all. */
static void print_probe_strings(const struct field_column *column, struct cursor raw,
				struct buf *out)
{
	struct cursor places = cursor__slice(raw, column->field->offset, column->field->size);
	bool is_array = column->kind == COLUMN_PROBE_STRINGS;
	size_t count = 0;

	buf__fill(out, '[', is_array);
	do {
		u32 place = cursor__u32(&places);
		struct cursor string = cursor__slice(raw, place & 0xffff, place >> 16);

		buf__fill(out, ',', count++ > 0);
		if (string.left)
			print_text(string, out);
		else
			buf__puts(out, "null");
	} while (places.left >= sizeof(u32));
	buf__fill(out, ']', is_array);
}

static void print_value(const struct field_columns *columns, const struct field_column *column,
			struct cursor raw, struct buf *out)
{
	struct cursor bytes = format_field__bytes(column->field, raw);

	switch (bytes.overrun ? COLUMN_NULL : column->kind) {
	case COLUMN_NUMBER:
		print_number(column,
			     cursor__number(&bytes, column->number.size) +
				     (column->base ? format_field__number(column->base, raw) : 0),
			     out);
		break;
	case COLUMN_NUMBERS:
		print_numbers(column, bytes, out);
		break;
	case COLUMN_TEXT:
		print_text(bytes, out);
		break;
	case COLUMN_PROBE_CHARS:
		print_probe_chars(probe_text__read(columns->tracepoint, column->field, raw), out);
		break;
	case COLUMN_PROBE_STRING:
	case COLUMN_PROBE_STRINGS:
		print_probe_strings(column, raw, out);
		break;
	default:
		buf__puts(out, "null");
	}
}

void field_columns__print(const struct field_columns *columns, struct cursor raw, struct buf *out)
{
	for (size_t i = 0; i < columns->count; i++) {
		buf__add(out, columns->all[i].head, columns->all[i].head_size);
		print_value(columns, &columns->all[i], raw, out);
	}
}
