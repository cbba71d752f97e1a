// SPDX-License-Identifier: GPL-2.0-or-later
#include "tracepoint/print-format.h"

#include "tracepoint/evaluate.h"
#include "tracepoint/pointer.h"

/* Bounds what a format can make of one record. */
static bool has_room(const struct buf *out, size_t start)
{
	return out->len - start < MAX_TEXT_SIZE;
}

static void print_named(const struct format_field *field, struct cursor raw, struct buf *out)
{
	buf__puts(out, field->name);
	buf__putc(out, '=');
	format_field__print(field, raw, out);
}

static void print_inputs(const struct piece *piece, struct cursor raw, struct buf *out)
{
	size_t start = out->len;

	buf__putc(out, '?');
	for (size_t i = 0; piece->inputs[i] && has_room(out, start); i++) {
		buf__putc(out, i ? ',' : '(');
		print_named(piece->inputs[i], raw, out);
	}
	if (*piece->inputs)
		buf__putc(out, ')');
}

static bool evaluate_count(const struct node *node, struct evaluator *evaluator, int *count)
{
	if (!node)
		return true;

	struct value value = node__evaluate(node, evaluator);

	*count = max((int)value.number, -INT32_MAX);
	return value__is_number(value);
}

static bool convert(const struct piece *piece, struct evaluator *evaluator, struct buf *out)
{
	struct conversion conversion = piece->conversion;

	evaluator->texts.len = 0;
	if (!evaluate_count(piece->width, evaluator, &conversion.width) ||
	    !evaluate_count(piece->precision, evaluator, &conversion.precision))
		return false;
	if (piece->width && conversion.width < 0) {
		conversion.left = true;
		conversion.width = -conversion.width;
	}
	if (piece->precision)
		conversion.precision = max(conversion.precision, 0);

	struct value value = node__evaluate(piece->value, evaluator);

	if (!value.is_known)
		return false;
	return conversion.letter == 'p' ? pointer__print(&conversion, value, evaluator, out) :
					  conversion__print(&conversion, value, evaluator, out);
}

static void print_pieces(const struct print_format *format, struct evaluator *evaluator,
			 struct buf *out)
{
	size_t start = out->len;

	for (size_t i = 0; i < format->count && has_room(out, start); i++) {
		const struct piece *piece = &format->pieces[i];

		buf__add(out, piece->text, piece->length);

		size_t before = out->len;

		if (piece->value && !convert(piece, evaluator, out)) {
			out->len = before;
			print_inputs(piece, evaluator->raw, out);
		}
	}
}

static void print_fields(const struct tracepoint *tracepoint, struct cursor raw, struct buf *out)
{
	size_t start = out->len;

	tracepoint__for_each_own_field(field, tracepoint) {
		if (!has_room(out, start))
			break;
		buf__puts(out, out->len > start ? " " : "");
		print_named(field, raw, out);
	}
}

static bool is_plain(const char *text, size_t length)
{
	bool has_other = false;

	for (size_t i = 0; i < length; i++)
		has_other |= (u8)(text[i] - ' ') > '~' - ' ';
	return !has_other;
}

/* Makes one line of all from @start on. */
static void make_safe(size_t start, bool keeps_tabs, struct buf *scratch, struct buf *out)
{
	if (!has_room(out, start))
		buf__puts(out, "...");
	while (out->len > start && out->data[out->len - 1] == '\n')
		out->len--;
	if (out->len == start || is_plain(out->data + start, out->len - start))
		return;
	scratch->len = 0;
	buf__add(scratch, out->data + start, out->len - start);
	out->len = start;

	const char *text = scratch->data, *end = text + scratch->len;

	for (const char *tab; keeps_tabs && (tab = memchr(text, '\t', end - text));
	     text = tab + 1) {
		buf__escape(out, text, tab - text);
		buf__putc(out, '\t');
	}
	buf__escape(out, text, end - text);
}

static bool check_size(const struct print_format *format, struct cursor raw, struct buf *out)
{
	bool fits = tracepoint__fits(format->tracepoint, raw);

	if (!fits)
		buf__puts(out, "[too short for its format]");
	return fits;
}

void print_format__print(const struct print_format *format, struct evaluator *evaluator,
			 struct buf *out)
{
	size_t start = out->len;

	if (!check_size(format, evaluator->raw, out))
		return;
	if (format->pieces)
		print_pieces(format, evaluator, out);
	else
		print_fields(format->tracepoint, evaluator->raw, out);
	make_safe(start, format->pieces && strchr(format->string, '\t'), &evaluator->scratch, out);
}

static const struct piece *find_piece(const struct print_format *format,
				      const struct format_field *field)
{
	for (size_t i = 0; i < format->count; i++) {
		const struct node *node = format->pieces[i].value;

		while (node && node->operation == OP_CAST)
			node = node->operands[0];
		if (node && (node->operation == OP_FIELD || node->operation == OP_FIELD_POINTER) &&
		    node->field == field)
			return &format->pieces[i];
	}
	return NULL;
}

void print_format__print_field(const struct print_format *format, const struct format_field *field,
			       struct evaluator *evaluator, struct buf *out)
{
	const struct piece *piece = find_piece(format, field);
	size_t start = out->len;

	if (!check_size(format, evaluator->raw, out))
		return;
	if (piece && piece->length >= 2 && !memcmp(piece->text + piece->length - 2, "0x", 2))
		buf__puts(out, "0x");
	if (!piece || !convert(piece, evaluator, out)) {
		out->len = start;
		format_field__print(field, evaluator->raw, out);
	}
	make_safe(start, false, &evaluator->scratch, out);
}

static bool prints_name(const struct piece *piece, const struct format_field *field)
{
	for (size_t i = 0; piece->value && piece->conversion.letter == 's' && piece->inputs[i]; i++)
		if (piece->inputs[i] == field)
			return true;
	return false;
}

/* Conversions that follow with no text between them belong to the name, as its flags do. */
bool print_format__print_name(const struct print_format *format, const struct format_field *field,
			      struct evaluator *evaluator, struct buf *out)
{
	size_t start = out->len, first = 0;

	if (!format->pieces || !tracepoint__fits(format->tracepoint, evaluator->raw))
		return false;
	while (first < format->count && !prints_name(&format->pieces[first], field))
		first++;
	for (size_t i = first; i < format->count && has_room(out, start); i++) {
		const struct piece *piece = &format->pieces[i];

		if (!prints_name(piece, field) || (i > first && piece->length))
			break;
		if (!convert(piece, evaluator, out)) {
			out->len = start;
			return false;
		}
	}
	make_safe(start, false, &evaluator->scratch, out);
	return out->len > start;
}
