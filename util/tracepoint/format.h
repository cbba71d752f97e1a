/* SPDX-License-Identifier: GPL-2.0-or-later */
/* A tracepoint as its format file describes it, and access to its fields. All lives in an arena. */
#pragma once

#include "base/buf.h"
#include "base/cursor.h"
#include "base/vec.h"
#include "tracepoint/ctype.h"

/* In common_flags: a hard interrupt, a soft one, an NMI. */
#define INTERRUPT_FLAGS (0x08 | 0x10 | 0x40)

enum field_storage {
	STORED_IN_PLACE,
	STORED_DATA_LOC, /* the field holds the data's length and offset */
	STORED_REL_LOC,	 /* the same, but counted from the end of the field */
};

struct format_field {
	const char *name;
	const char *alias;     /* what users call it; empty if it is not for them */
	const char *type_name; /* without brackets, so of one element in an array */
	struct ctype type;
	enum field_storage storage;
	u32 offset, size;
	const struct probe_label *label; /* of a probe's argument; may be NULL */
};

struct tracepoint {
	const char *system, *name;
	u64 id;
	u32 long_size;
	bool is_probe;		     /* a kprobe or a uprobe */
	struct format_field *fields; /* the common ones first; then one without a name */
	size_t field_count, common_count;
	const char *print_format; /* all that follows "print fmt:" */
};

#define tracepoint__for_each_own_field(field, tracepoint)                                    \
	for (struct format_field *field = (tracepoint)->fields + (tracepoint)->common_count; \
	     field < (tracepoint)->fields + (tracepoint)->field_count; field++)

/* Returns NULL if the name, the id or a field is damaged. The result points into @text. */
struct tracepoint *tracepoint__parse(const char *system, const char *text, u32 long_size,
				     struct arena *arena);
/* "SYSTEM:NAME", which the caller frees. */
char *tracepoint__name(const struct tracepoint *tracepoint);
/* Appends the aliases of its own fields, which live as long as it does. */
void tracepoint__field_names(const struct tracepoint *tracepoint, string_vec *names);
const struct format_field *tracepoint__field(const struct tracepoint *tracepoint, const char *name);
/* Whether a field's alias is @name, or that of a member of the struct @name. */
bool alias__is_within(const char *alias, const char *name);
/* Whether all the fields lie inside the record. */
bool tracepoint__fits(const struct tracepoint *tracepoint, struct cursor raw);

/* The field's data in a record, wherever it is stored. */
static ALWAYS_INLINE struct cursor format_field__bytes(const struct format_field *field,
						       struct cursor raw)
{
	/* An array without a size takes the rest of the record. */
	struct cursor bytes =
		cursor__slice(raw, field->offset, field->size ?: raw.left - field->offset);

	if (field->storage == STORED_IN_PLACE)
		return bytes;

	u32 place = cursor__u32(&bytes);
	u64 base = field->storage == STORED_REL_LOC ? (u64)field->offset + field->size : 0;

	return bytes.overrun ? bytes : cursor__slice(raw, base + (place & 0xffff), place >> 16);
}

/* Appends the value as its type suggests. Text is not yet safe for a terminal. */
void format_field__print(const struct format_field *field, struct cursor raw, struct buf *out);

/* Reads an unsigned number of 1, 2, 4 or 8 bytes. */
static inline u64 cursor__number(struct cursor *bytes, size_t size)
{
	return size == 1 ? cursor__u8(bytes) :
	       size == 2 ? cursor__u16(bytes) :
	       size == 4 ? cursor__u32(bytes) :
			   cursor__u64(bytes);
}

static inline bool is_number_size(u64 size)
{
	return size == 1 || size == 2 || size == 4 || size == 8;
}

/* The length of the text that the bytes start with, which need not be terminated. */
static inline size_t cursor__text_length(struct cursor bytes)
{
	return bytes.next ? strnlen((const char *)bytes.next, bytes.left) : 0;
}

/* An integer or a pointer. An enum, or a typedef that the format does not explain, counts too. */
static inline bool format_field__is_number(const struct format_field *field)
{
	return field->storage == STORED_IN_PLACE && ctype__is_scalar(field->type) &&
	       is_number_size(field->size);
}

/* An array of characters, in place or not. */
static inline bool format_field__is_text(const struct format_field *field)
{
	return field->type.kind == CTYPE_ARRAY && field->type.target->size == 1;
}

/* Of a field that is a number. A signed one has its sign extended. */
static inline u64 format_field__number(const struct format_field *field, struct cursor raw)
{
	struct cursor bytes = cursor__slice(raw, field->offset, field->size);

	if (!is_number_size(field->size))
		return 0;
	return extend_integer(cursor__number(&bytes, field->size), field->size,
			      field->type.is_signed);
}
