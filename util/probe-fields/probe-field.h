/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * The kernel cannot extend a sign, print floating point or stop a string at the end of its array.
 * A probe fetches the bits, and a tag at the end of the field's name says what they are:
 *
 *	NAME__f32, NAME__f64	a float or a double, or an array of them
 *	NAME__s5		a signed number of 5 bits
 *	NAME__c0, NAME__c1...	the consecutive pieces of a char array
 *	NAME__p0, NAME__p1...	before those, the pointers that lead to it
 *	NAME__l32, NAME__h32	the halves of a 64-bit number, of which the second has its type
 *	NAME__n0		before the pieces, the length of a text that has no terminator
 *	NAME__i1		after that, the address of the text
 *	NAME__i0		before both, the first word of libc++'s string; see probe-text.h
 *	NAME__b0, NAME__a0	the base and the addend of an address
 *	NAME__u0		a member of a struct that cannot be read
 */
#pragma once

#include "base/text.h"
#include "tracepoint/format.h"

#define FIELD_TAG_MAX_LENGTH 5

enum field_tag_kind {
	TAG_NONE,
	TAG_FLOAT = 'f',
	TAG_SIGNED = 's',
	TAG_TEXT = 'c',
	TAG_POINTER = 'p',
	TAG_LOW_HALF = 'l',
	TAG_HIGH_HALF = 'h',
	TAG_LENGTH = 'n',
	TAG_INLINE = 'i',
	TAG_BASE = 'b',
	TAG_ADDEND = 'a',
	TAG_UNKNOWN = 'u',
};

struct field_tag {
	enum field_tag_kind kind;
	u32 number;
	int name_length; /* without the tag */
};

/* Looks at the identifier that @text starts with. */
struct field_tag field_tag__parse(const char *text);

/* Whether the field is only a part of a value that is printed under another field. */
static inline bool field_tag__is_auxiliary(struct field_tag tag)
{
	return tag.kind == TAG_POINTER || tag.kind == TAG_LOW_HALF || tag.kind == TAG_LENGTH ||
	       tag.kind == TAG_INLINE || tag.kind == TAG_BASE ||
	       (tag.kind == TAG_TEXT && tag.number);
}

/* The value of the low bits of a field with TAG_FLOAT or TAG_SIGNED. */
double field_tag__float(struct field_tag tag, u64 bits);
s64 field_tag__signed(struct field_tag tag, u64 bits);
/* Appends such a float with the fewest digits that read back as the same number. */
void field_tag__print_float(struct field_tag tag, u64 bits, struct buf *out);

/* In a format as the kernel has it: the bytes from the first piece of a char array to its last. */
u32 text_pieces__size(const struct format_field *first);
/* And the length of the string that @field is a piece of, or NULL. */
const struct format_field *text_pieces__length(const struct format_field *field);
/* Whether the string with this field for its @length is libc++'s, and may lie in the object. */
bool text_pieces__may_be_inline(const struct format_field *length);

struct probe_field {
	const char *name; /* without its tag */
	const char *tagged_name;
	struct field_tag tag;
	u32 offset, size;
	bool is_array, is_signed;
	const char *line; /* where the format declares it */
};

typedef VEC(struct probe_field) probe_field_vec;

/* Appends the arguments' fields of a tracefs format, which has none unless it is a probe's. */
void probe_fields__read(const char *format, struct arena *arena, probe_field_vec *fields);
/* Returns NULL if the value called @name has no such field. */
const struct probe_field *probe_fields__find(const probe_field_vec *fields, const char *name,
					     enum field_tag_kind kind, u32 number);
/* How many bytes the pieces of a char array have in all. */
u32 probe_fields__text_size(const probe_field_vec *fields, const char *name);

/*
 * Returns the format with each char array and each pair of halves as one field, and with a print
 * format that shows those and signed numbers in any tool. @with_floats adds %g, which only kperf
 * can print.
 */
const char *probe_fields__rewrite(const char *format, bool with_floats, struct arena *arena);
