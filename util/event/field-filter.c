// SPDX-License-Identifier: GPL-2.0-or-later
#include "event/field-filter.h"

#include <ctype.h>
#include <math.h>

#include "base/buf.h"
#include "data/probe-field.h"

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
static void add_piece_test(const struct probe_field *piece, const char *bytes, size_t count,
			   struct buf *out)
{
	u64 value = 0;

	memcpy(&value, bytes, count);
	if (count == piece->size) {
		buf__printf(out, " && %s == %#" PRIx64, piece->tagged_name, value);
		return;
	}
	buf__printf(out, " && !(%s & %#llx)", piece->tagged_name,
		    ~value & ((1ULL << 8 * count) - 1));
	for (; value; value &= value - 1)
		buf__printf(out, " && %s & %#" PRIx64, piece->tagged_name, value & -value);
}

/* Tests that the array starts with the @count bytes, of which the last may be a terminator. */
static struct error *add_prefix_test(const probe_field_vec *fields, const struct probe_field *first,
				     const char *bytes, size_t count, struct buf *out)
{
	buf__printf(out, "%s >= 0", first->tagged_name);
	vec__for_each(field, fields) {
		size_t taken = min(count, field->size);

		if (field->tag.kind == TAG_POINTER && streq(field->name, first->name))
			buf__printf(out, " && %s != 0", field->tagged_name);
		if (field->tag.kind != TAG_TEXT || !streq(field->name, first->name) || !taken)
			continue;
		if (field->size > sizeof(u64))
			return error__new("only its first %u bytes can be compared",
					  field->offset - first->offset);
		add_piece_test(field, bytes, taken, out);
		bytes += taken;
		count -= taken;
	}
	/* The text is longer than the array. */
	if (count && *bytes)
		buf__printf(out, " && %s < 0", first->tagged_name);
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
			"a char array takes only == \"TEXT\", != \"TEXT\" and ~ \"START*\"");
	*rest = end + 1;
	return add_prefix_test(fields, comparison->field, text, plain + !text[plain], out);
}

static struct error *add_test(const probe_field_vec *fields, const struct probe_field *field,
			      const char **rest, struct buf *out)
{
	struct comparison comparison = { .field = field };

	if (field->tag.kind == TAG_HIGH_HALF)
		return error__new("it is in two halves; compare %s__h32 and %s__l32", field->name,
				  field->name);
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

/* The length of the word, the quoted text or the single character that @text starts with. */
static size_t token_length(const char *text)
{
	const char *end = *text == '"' || *text == '\'' ? strchr(text + 1, *text) : NULL;
	size_t length = 0;

	while (isalnum((u8)text[length]) || text[length] == '_')
		length++;
	return end ? (size_t)(end + 1 - text) : length ?: 1;
}

static const struct probe_field *find_field(const probe_field_vec *fields, const char *name)
{
	vec__for_each(field, fields)
		if (streq(field->name, name) && !field_tag__is_auxiliary(field->tag))
			return field;
	return NULL;
}

bool field_filter__reads(const char *filter, const char *field)
{
	struct field_tag tag = field_tag__parse(field);
	size_t untagged = tag.kind ? (size_t)tag.name_length : strlen(field);

	for (size_t length; *filter; filter += length) {
		length = token_length(filter);
		if ((length == untagged || length == strlen(field)) &&
		    strncmp(filter, field, length) == 0)
			return true;
	}
	return false;
}

struct error *field_filter__translate(const struct tracefs *tracefs, const char *event,
				      const char *name, struct arena *arena, const char **filter)
{
	AUTO_VEC probe_field_vec fields = {};
	AUTO_BUF struct buf out = {};

	probe_fields__read(tracefs__read_event(tracefs, arena, event, "format") ?: "", arena,
			   &fields);
	for (const char *rest = *filter; *rest;) {
		AUTO_FREE char *token = xstrndup(rest, token_length(rest));
		const struct probe_field *field = find_field(&fields, token);

		rest += strlen(token);
		if (field)
			TRY(error__prefix(add_test(&fields, field, &rest, &out),
					  "cannot filter %s by '%s'", name, token));
		else
			buf__puts(&out, token);
	}
	*filter = arena__copy(arena, out.data, out.len);
	return NULL;
}
