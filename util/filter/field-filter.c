// SPDX-License-Identifier: GPL-2.0-or-later
#include "filter/field-filter.h"

#include <math.h>

#include "base/buf.h"
#include "base/cursor.h"
#include "filter/filter-names.h"
#include "probe-fields/probe-field.h"
#include "tracepoint/ctype.h"

#define FLOAT_INFINITY 0x7f800000ULL
#define DOUBLE_INFINITY 0x7ff0000000000000ULL

enum {
	LESS = 1,
	EQUAL = 2,
	GREATER = 4,
};

struct relation {
	const char *text;
	unsigned int outcomes;
	bool is_negated, is_glob;
};

static const struct relation relations[] = {
	{ "==", .outcomes = EQUAL },	    { "!=", EQUAL, .is_negated = true },
	{ "<=", .outcomes = LESS | EQUAL }, { ">=", .outcomes = GREATER | EQUAL },
	{ "<", .outcomes = LESS },	    { ">", .outcomes = GREATER },
	{ "~", EQUAL, .is_glob = true },
};

struct comparison {
	const struct probe_field *field;
	const struct relation *relation;
	long double constant; /* which holds any s64 and any double */
};

static unsigned int outcome_of(const struct comparison *comparison, u64 bits)
{
	struct field_tag tag = comparison->field->tag;
	long double value = tag.kind == TAG_FLOAT ? (long double)field_tag__float(tag, bits) :
						    (long double)field_tag__signed(tag, bits);

	return value < comparison->constant ? LESS : value > comparison->constant ? GREATER : EQUAL;
}

/* Among bit patterns of one sign the value is monotonic, so each outcome is one range. */
static u64 last_with_same_outcome(const struct comparison *comparison, u64 first, u64 last)
{
	unsigned int outcome = outcome_of(comparison, first);

	while (first < last) {
		u64 middle = last - (last - first) / 2;

		if (outcome_of(comparison, middle) == outcome)
			first = middle;
		else
			last = middle - 1;
	}
	return first;
}

static void add_ranges(const struct comparison *comparison, u64 first, u64 last, struct buf *out)
{
	const char *name = comparison->field->tagged_name;

	for (u64 end;; first = end + 1) {
		end = last_with_same_outcome(comparison, first, last);
		if (outcome_of(comparison, first) & comparison->relation->outcomes)
			buf__printf(out, " || (%s >= %#" PRIx64 " && %s <= %#" PRIx64 ")", name,
				    first, name, end);
		if (end == last)
			break;
	}
}

static struct error *add_number_test(struct comparison *comparison, const char **rest,
				     struct buf *out)
{
	const struct probe_field *field = comparison->field;
	bool is_float = field->tag.kind == TAG_FLOAT;
	u64 sign = 1ULL << (field->tag.number - 1), top = sign - 1;
	char *end;

	if (!is_float) {
		comparison->constant = strtoll(*rest, &end, 0);
	} else if (field->tag.number == 32) {
		comparison->constant = strtof(*rest, &end);
		top = FLOAT_INFINITY;
	} else {
		comparison->constant = strtod(*rest, &end);
		top = DOUBLE_INFINITY;
	}
	if (end == *rest || isnan(comparison->constant) || comparison->relation->is_glob ||
	    field->is_array)
		return error__new(
			"only a single number can be compared, with ==, !=, <, <=, > or >=");
	*rest = end;
	/* A term that is always false, so that the list of ranges may be empty. */
	buf__printf(out, "%s < 0", field->tagged_name);
	add_ranges(comparison, 0, top, out);
	add_ranges(comparison, sign, sign | top, out);
	return NULL;
}

/* The kernel can test whether any bit of a mask is set, but cannot compare part of a number. */
static void add_bits_test(const struct probe_field *field, u64 value, u64 mask, struct buf *out)
{
	if (mask == extend_integer(UINT64_MAX, field->size, false)) {
		buf__printf(out, " && %s == %#" PRIx64, field->tagged_name, value);
		return;
	}
	buf__printf(out, " && !(%s & %#" PRIx64 ")", field->tagged_name, ~value & mask);
	for (value &= mask; value; value &= value - 1)
		buf__printf(out, " && %s & %#" PRIx64, field->tagged_name, value & -value);
}

/* Compares the field, from its byte @skipped on, with the next of the @bytes. */
static void add_piece_test(const struct probe_field *piece, u32 skipped, struct cursor *bytes,
			   struct buf *out)
{
	size_t count = min(bytes->left, piece->size - skipped);
	u64 value = 0;

	if (!count)
		return;
	memcpy(&value, cursor__bytes(bytes, count), count);
	add_bits_test(piece, value << 8 * skipped,
		      extend_integer(UINT64_MAX, count, false) << 8 * skipped, out);
}

/* Tests that the array starts with the @bytes, of which the last may be a terminator. */
static struct error *add_prefix_test(const probe_field_vec *fields, const struct probe_field *first,
				     struct cursor bytes, struct buf *out)
{
	vec__for_each(field, fields) {
		if (field->tag.kind != TAG_TEXT || !streq(field->name, first->name) || !bytes.left)
			continue;
		if (field->size > sizeof(u64))
			return error__new("only its first %u bytes can be compared",
					  field->offset - first->offset);
		add_piece_test(field, 0, &bytes, out);
	}
	/* The text is longer than the array. */
	if (bytes.left && *bytes.next)
		buf__printf(out, " && %s < 0", first->tagged_name);
	return NULL;
}

/* @object is the first of the three words that probe-fields/probe-text.h describes. It has a
 * terminator. */
static void add_short_string_test(const struct probe_field *object, struct cursor bytes,
				  bool is_whole, struct buf *out)
{
	buf__printf(out, " || (!(%s & 1)", object->tagged_name);
	if (is_whole)
		add_bits_test(object, bytes.left << 1, UINT8_MAX, out);
	for (u32 i = 0; i < 3; i++)
		add_piece_test(object + i, !i, &bytes, out);
	if (bytes.left)
		buf__printf(out, " && %s < 0", object->tagged_name);
	buf__putc(out, ')');
}

static struct error *add_match(const probe_field_vec *fields, const struct probe_field *first,
			       const char *text, size_t length, bool is_whole, struct buf *out)
{
	const struct probe_field *counter = probe_fields__find(fields, first->name, TAG_LENGTH, 0);
	const struct probe_field *object = probe_fields__find(fields, first->name, TAG_INLINE, 0);

	vec__for_each(field, fields)
		if (field->tag.kind == TAG_POINTER && streq(field->name, first->name))
			buf__printf(out, "%s != 0 && ", field->tagged_name);
	buf__printf(out, "((%s >= 0", first->tagged_name);
	if (object)
		buf__printf(out, " && %s & 1", object->tagged_name);
	if (counter)
		buf__printf(out, " && %s %s %zu", counter->tagged_name,
			    is_whole ? "==" : ">=", length);
	TRY(add_prefix_test(fields, first, cursor__of(text, length + (is_whole && !counter)), out));
	buf__putc(out, ')');
	if (object && object + 3 <= first)
		add_short_string_test(object, cursor__of(text, length), is_whole, out);
	buf__putc(out, ')');
	return NULL;
}

static struct error *add_text_test(const probe_field_vec *fields,
				   const struct comparison *comparison, const char **rest,
				   struct buf *out)
{
	const char *end = **rest == '"' || **rest == '\'' ? strchr(*rest + 1, **rest) : NULL;
	AUTO_FREE char *text = end ? xstrndup(*rest + 1, end - *rest - 1) : NULL;
	bool is_glob = comparison->relation->is_glob;
	size_t plain = text ? strcspn(text, is_glob ? "*?[\\" : "") : 0;

	if (!text || comparison->relation->outcomes != EQUAL || (is_glob && *text == '!') ||
	    (text[plain] && !streq(text + plain, "*")))
		return error__new(
			"a char array or a string with a length takes only == \"TEXT\", != \"TEXT\" and ~ \"START*\"");
	*rest = end + 1;
	return add_match(fields, comparison->field, text, plain, !text[plain], out);
}

static struct error *add_test(const probe_field_vec *fields, const struct probe_field *field,
			      const char **rest, struct buf *out)
{
	struct comparison comparison = { .field = field };

	if (field->tag.kind == TAG_HIGH_HALF)
		return error__new("it is in two halves; compare %s__h32 and %s__l32", field->name,
				  field->name);
	if (field->tag.kind == TAG_ADDEND)
		return error__new("the kernel has only its base, %s__b0, and cannot add",
				  field->name);
	if (field->tag.kind == TAG_UNKNOWN)
		return error__new("it cannot be read at this probe");
	*rest += strspn(*rest, " \t");
	for (size_t i = 0; i < ARRAY_SIZE(relations) && !comparison.relation; i++)
		if (skip_prefix(*rest, relations[i].text, rest))
			comparison.relation = &relations[i];
	if (!comparison.relation)
		return error__new("it must be followed by a comparison, such as == or <");
	*rest += strspn(*rest, " \t");
	buf__puts(out, comparison.relation->is_negated ? "(!(" : "((");
	TRY(field->tag.kind == TAG_TEXT ? add_text_test(fields, &comparison, rest, out) :
					  add_number_test(&comparison, rest, out));
	buf__puts(out, "))");
	return NULL;
}

static const struct probe_field *find_field(const probe_field_vec *fields, const char *name)
{
	vec__for_each(field, fields)
		if (field->tag.kind && streq(field->name, name) &&
		    !field_tag__is_auxiliary(field->tag))
			return field;
	return NULL;
}

static bool is_string(const struct probe_field *field)
{
	return memmem(field->line, strcspn(field->line, ";"), "char[]", strlen("char[]"));
}

/* The kernel takes a comparison with one, and finds it false. */
static bool is_array_of_numbers(const probe_field_vec *fields, const char *name)
{
	vec__for_each(field, fields)
		if (field->is_array && !field->tag.kind && streq(field->name, name) &&
		    !is_string(field))
			return true;
	return false;
}

bool field_filter__reads(const char *filter, const char *field)
{
	struct field_tag tag = field_tag__parse(field);
	size_t untagged = tag.kind ? (size_t)tag.name_length : strlen(field);

	for (size_t length; *filter; filter += length) {
		length = filter__token_length(filter);
		if ((length == untagged || length == strlen(field)) &&
		    strncmp(filter, field, length) == 0)
			return true;
	}
	return false;
}

struct error *field_filter__translate(const struct tracefs *tracefs,
				      const struct event_options *options, const char *name,
				      struct arena *arena, const char **filter)
{
	AUTO_VEC probe_field_vec fields = {};
	AUTO_BUF struct buf out = {};

	probe_fields__read(tracefs__read_event(tracefs, arena, options->tracepoint, "format") ?: "",
			   arena, &fields);
	TRY(error__prefix(filter_names__resolve(&fields, options->labels, arena, filter),
			  "cannot filter %s", name));
	for (const char *rest = *filter; *rest;) {
		AUTO_FREE char *token = xstrndup(rest, filter__token_length(rest));
		const struct probe_field *field = find_field(&fields, token);

		rest += strlen(token);
		/* The field is called as the spec's $retval is, without the sign. */
		if (streq(token, "$") && starts_with(rest, "retval"))
			continue;
		if (!field && is_array_of_numbers(&fields, token))
			return error__new(
				"cannot filter %s by '%s': it is an array; fetch an element as a value of its own",
				name, token);
		if (field)
			TRY(error__prefix(add_test(&fields, field, &rest, &out),
					  "cannot filter %s by '%s'", name, token));
		else
			buf__puts(&out, token);
	}
	*filter = arena__copy(arena, out.data, out.len);
	return NULL;
}
