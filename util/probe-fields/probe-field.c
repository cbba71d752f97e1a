// SPDX-License-Identifier: GPL-2.0-or-later
#include "probe-fields/probe-field.h"

#include <ctype.h>
#include <float.h>
#include <math.h>
#include <stdio.h>

#include "base/buf.h"
#include "tracepoint/lexer.h"

#define FIELD_LEAD "\tfield:"
#define PRINT_LEAD "\nprint fmt: \""
#define MAX_FIELDS 128 /* the kernel's limit */

static bool is_valid(struct field_tag tag)
{
	if (tag.kind == TAG_FLOAT)
		return tag.number == 32 || tag.number == 64;
	if (tag.kind == TAG_SIGNED)
		return tag.number >= 1 && tag.number < 64;
	if (tag.kind == TAG_LOW_HALF || tag.kind == TAG_HIGH_HALF)
		return tag.number == 32;
	if (tag.kind == TAG_LENGTH || tag.kind == TAG_BASE || tag.kind == TAG_ADDEND ||
	    tag.kind == TAG_UNKNOWN)
		return !tag.number;
	if (tag.kind == TAG_INLINE)
		return tag.number <= 1;
	return tag.kind == TAG_TEXT || tag.kind == TAG_POINTER;
}

struct field_tag field_tag__parse(const char *text)
{
	size_t length = lexer__word_length(text), digits = length;
	struct field_tag none = { TAG_NONE, .name_length = (int)length };

	while (digits && isdigit((u8)text[digits - 1]))
		digits--;
	if (digits == length || length - digits > 2 || digits < 4 ||
	    !starts_with(text + digits - 3, "__"))
		return none;

	struct field_tag tag = { (u8)text[digits - 1], strtoul(text + digits, NULL, 10),
				 (int)digits - 3 };

	return is_valid(tag) ? tag : none;
}

double field_tag__float(struct field_tag tag, u64 bits)
{
	union {
		u32 bits;
		float value;
	} narrow = { bits };
	union {
		u64 bits;
		double value;
	} wide = { bits };

	return tag.number == 32 ? narrow.value : wide.value;
}

void field_tag__print_float(struct field_tag tag, u64 bits, struct buf *out)
{
	double value = field_tag__float(tag, bits);
	bool is_single = tag.number == 32;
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

s64 field_tag__signed(struct field_tag tag, u64 bits)
{
	return (s64)(bits << (64 - tag.number)) >> (64 - tag.number);
}

static u32 number_after(const char *line, const char *lead)
{
	const char *found = strstr(line, lead);

	return found ? strtoul(found + strlen(lead), NULL, 10) : 0;
}

/* A line is: field:TYPE NAME[]; offset:N; size:N; signed:N; */
static struct probe_field read_field(const char *start, struct arena *arena)
{
	AUTO_FREE char *line = xstrndup(start, strcspn(start, "\n"));
	const char *space = memrchr(line, ' ', strcspn(line, ";"));
	const char *name = space ? space + 1 : line;
	struct field_tag tag = field_tag__parse(name);

	return (struct probe_field){ arena__copy(arena, name, tag.name_length),
				     arena__copy(arena, name, lexer__word_length(name)),
				     tag,
				     number_after(line, "offset:"),
				     number_after(line, "size:"),
				     .is_array = strchr(line, '['),
				     .is_signed = number_after(line, "signed:"),
				     .line = start };
}

void probe_fields__read(const char *format, struct arena *arena, probe_field_vec *fields)
{
	const char *at = strstr(format, " __probe_");

	for (int i = 0; at && i <= MAX_FIELDS && (at = strstr(at, "\n" FIELD_LEAD)); i++) {
		struct probe_field field = read_field(++at, arena);

		if (!starts_with(field.name, "__probe_"))
			vec__push(fields, field);
	}
}

const struct probe_field *probe_fields__find(const probe_field_vec *fields, const char *name,
					     enum field_tag_kind kind, u32 number)
{
	vec__for_each(field, fields)
		if (field->tag.kind == kind && field->tag.number == number &&
		    streq(field->name, name))
			return field;
	return NULL;
}

u32 probe_fields__text_size(const probe_field_vec *fields, const char *name)
{
	u32 size = 0;

	vec__for_each(field, fields)
		if (field->tag.kind == TAG_TEXT && streq(field->name, name))
			size += field->size;
	return size;
}

static void declare_whole(const probe_field_vec *fields, const struct probe_field *field,
			  struct buf *out)
{
	bool is_signed = starts_with(field->line, FIELD_LEAD "s");
	u32 size = probe_fields__text_size(fields, field->name);

	if (field->tag.kind == TAG_TEXT)
		buf__printf(out, "\n" FIELD_LEAD "char %s[%u];\toffset:%u;\tsize:%u;\tsigned:0;",
			    field->name, size, field->offset, size);
	else
		buf__printf(out, "\n" FIELD_LEAD "%c64 %s;\toffset:%u;\tsize:8;\tsigned:%d;",
			    is_signed ? 's' : 'u', field->name, field->offset - 4, is_signed);
}

/* Copies the format up to @end, with one line for all the pieces of each value. */
static void rewrite_declarations(const char *format, const char *end, const probe_field_vec *fields,
				 struct buf *out)
{
	vec__for_each(field, fields) {
		enum field_tag_kind kind = field->tag.kind;

		if ((kind != TAG_TEXT && kind != TAG_LOW_HALF && kind != TAG_HIGH_HALF) ||
		    field->line > end)
			continue;
		buf__add(out, format, field->line - 1 - format);
		format = strchrnul(field->line, '\n');
		if (!field_tag__is_auxiliary(field->tag))
			declare_whole(fields, field, out);
	}
	buf__add(out, format, end - format);
}

/* A word is NAME=CONVERSION, or NAME={CONVERSION,...} for an array. */
static void rewrite_word(const char *word, const probe_field_vec *fields, bool with_floats,
			 struct buf *out)
{
	struct field_tag tag = field_tag__parse(word);
	AUTO_FREE char *name = xstrndup(word, tag.name_length);

	if (field_tag__is_auxiliary(tag))
		return;
	if (!tag.kind || tag.kind == TAG_UNKNOWN || (tag.kind == TAG_FLOAT && !with_floats)) {
		buf__printf(out, " %s", word);
		return;
	}
	buf__printf(out, " %.*s=", tag.name_length, word);
	if (tag.kind == TAG_TEXT)
		buf__printf(out, "\\\"%%s\\\"%s",
			    probe_fields__find(fields, name, TAG_LENGTH, 0) ? "%s" : "");
	else if (tag.kind == TAG_ADDEND)
		buf__puts(out, "0x%Lx");
	else if (tag.kind == TAG_SIGNED)
		buf__puts(out, "%Ld");
	else if (tag.kind == TAG_HIGH_HALF)
		buf__puts(out, ends_with(word, "d") ? "%Ld" :
			       ends_with(word, "u") ? "%Lu" :
						      "0x%Lx");
	for (const char *c = word; *c && tag.kind == TAG_FLOAT; c++)
		if (strchr("%{,}", *c))
			buf__puts(out, *c == '%' ? "%g" : (char[]){ *c, '\0' });
}

static void add_text_operand(const probe_field_vec *fields, const char *name, struct buf *out)
{
	size_t pointers = 0;

	buf__puts(out, ", ");
	vec__for_each(field, fields)
		if (field->tag.kind == TAG_POINTER && streq(field->name, name))
			buf__printf(out, "%sREC->%s", pointers++ ? " && " : "(",
				    field->tagged_name);
	buf__printf(out, "%sREC->%s%s", pointers ? ") ? " : "", name,
		    pointers ? " : \"(fault)\"" : "");
	if (probe_fields__find(fields, name, TAG_LENGTH, 0))
		buf__printf(out, ", (REC->%s__n0 > %u) ? \"...\" : \"\"", name,
			    probe_fields__text_size(fields, name));
}

static void rewrite_operand(const char *operand, const probe_field_vec *fields, struct buf *out)
{
	const char *name = "";

	skip_prefix(operand, "REC->", &name);

	struct field_tag tag = field_tag__parse(name);
	AUTO_FREE char *bare = xstrndup(name, tag.name_length);

	if (tag.kind == TAG_SIGNED)
		buf__printf(out, ", (%s >> %u) ? %s - %#llx : %s", operand, tag.number - 1, operand,
			    2ULL << (tag.number - 1), operand);
	else if (tag.kind == TAG_TEXT && !tag.number)
		add_text_operand(fields, bare, out);
	else if (tag.kind == TAG_HIGH_HALF)
		buf__printf(out, ", REC->%s", bare);
	else if (tag.kind == TAG_ADDEND)
		buf__printf(out, ", (REC->%s__b0 + %s)", bare, operand);
	else if (!field_tag__is_auxiliary(tag))
		buf__printf(out, ", %s", operand);
}

static bool has_tags(const probe_field_vec *fields)
{
	vec__for_each(field, fields)
		if (field->tag.kind)
			return true;
	return false;
}

const char *probe_fields__rewrite(const char *format, bool with_floats, struct arena *arena)
{
	const char *print = strstr(format, PRINT_LEAD);
	const char *end = print ? strstr(print, "\", REC->__probe_") : NULL;
	AUTO_VEC probe_field_vec fields = {};
	AUTO_BUF struct buf out = {};

	probe_fields__read(format, arena, &fields);
	if (!has_tags(&fields) || !end)
		return format;

	char *words = arena__copy(arena, print, end - print);
	char *operands = arena__strdup(arena, end + strlen("\","));

	rewrite_declarations(format, print, &fields, &out);
	buf__puts(&out, strsep(&words, " "));
	while (words)
		rewrite_word(strsep(&words, " "), &fields, with_floats, &out);
	buf__putc(&out, '"');
	while (operands)
		rewrite_operand(text__trim(strsep(&operands, ",")), &fields, &out);
	buf__putc(&out, '\n');
	return arena__copy(arena, out.data, out.len);
}

u32 text_pieces__size(const struct format_field *first)
{
	const struct format_field *last = first;

	while (last[1].name && field_tag__parse(last[1].name).kind == TAG_TEXT &&
	       field_tag__parse(last[1].name).number)
		last++;
	return last->offset + last->size - first->offset;
}

const struct format_field *text_pieces__length(const struct format_field *field)
{
	struct field_tag tag = field_tag__parse(field->name);

	if (tag.kind != TAG_TEXT)
		return NULL;
	while (field_tag__parse(field->name).kind == TAG_TEXT &&
	       field_tag__parse(field->name).number)
		field--;
	field -= field_tag__parse(field->name).kind == TAG_TEXT;
	field -= field_tag__parse(field->name).kind == TAG_INLINE;
	return field_tag__parse(field->name).kind == TAG_LENGTH ? field : NULL;
}

bool text_pieces__may_be_inline(const struct format_field *length)
{
	struct field_tag before = field_tag__parse(length[-1].name);

	return before.kind == TAG_INLINE && !before.number;
}
