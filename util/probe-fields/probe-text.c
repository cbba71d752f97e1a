// SPDX-License-Identifier: GPL-2.0-or-later
#include "probe-fields/probe-text.h"

#include "probe-fields/probe-field.h"

#define LIBCXX_WORDS 3
#define LIBCXX_IS_LONG 1

/* The auxiliary fields before an array. */
struct text_fields {
	const struct format_field *length, *address;
	const struct format_field *object; /* the first word of libc++'s string */
	bool is_behind_null;
};

bool probe_text__is_array(const struct format_field *field)
{
	return field->type.kind == CTYPE_ARRAY && field->storage == STORED_IN_PLACE &&
	       streq(field->type_name, "char");
}

static struct text_fields find_fields(const struct tracepoint *tracepoint,
				      const struct format_field *field, struct cursor raw)
{
	struct text_fields found = {};

	while (field > tracepoint->fields) {
		struct field_tag tag = field_tag__parse((--field)->name);

		if (!field_tag__is_auxiliary(tag))
			break;
		if (tag.kind == TAG_POINTER)
			found.is_behind_null |= !format_field__number(field, raw);
		else if (tag.kind == TAG_LENGTH)
			found.length = field;
		else if (tag.kind == TAG_INLINE && !tag.number)
			found.object = field;
		else if (tag.kind == TAG_INLINE)
			found.address = field;
	}
	return found;
}

static struct cursor object_bytes(const struct format_field *object, struct cursor raw)
{
	return cursor__slice(raw, object->offset, (u64)object->size * LIBCXX_WORDS);
}

static bool is_all_zero(struct cursor bytes)
{
	while (bytes.left)
		if (cursor__u8(&bytes))
			return false;
	return true;
}

/*
 * Whether the zeroes at one end of @text may stand for a page that could not be read. @room is all
 * that was fetched. In a 32-bit program, BPF loses the whole piece that reaches into such a page.
 */
static bool is_half_read(const struct format_field *address, struct cursor raw, struct cursor room,
			 struct cursor text)
{
	if (!text.left || (text.next[0] && text.next[text.left - 1]))
		return false;
	if (!address)
		return true;

	u64 in_first_page = SMALLEST_PAGE - format_field__number(address, raw) % SMALLEST_PAGE;

	if (in_first_page >= (address->size == sizeof(u32) ? room : text).left)
		return false;
	return is_all_zero(cursor__slice(room, 0, in_first_page)) ||
	       (!text.next[text.left - 1] &&
		is_all_zero(cursor__slice(room, in_first_page, room.left - in_first_page)));
}

struct probe_text probe_text__read(const struct tracepoint *tracepoint,
				   const struct format_field *array, struct cursor raw)
{
	struct text_fields fields = find_fields(tracepoint, array, raw);
	struct cursor room = format_field__bytes(array, raw);
	u64 length = fields.length ? format_field__number(fields.length, raw) :
				     cursor__text_length(room);
	bool is_inline =
		fields.object && !(format_field__number(fields.object, raw) & LIBCXX_IS_LONG);

	if (is_inline) {
		room = object_bytes(fields.object, raw);
		length = cursor__u8(&room) >> 1;
	}

	struct probe_text text = { cursor__slice(room, 0, min(length, room.left)),
				   length > room.left, fields.is_behind_null };

	/* Memory that cannot be read comes out as zeroes. */
	text.is_fault |= length && is_all_zero(text.bytes);
	text.is_fault |= !is_inline && is_half_read(fields.address, raw, room, text.bytes);
	return text;
}

bool probe_text__any_is_counted(const struct tracepoint *tracepoint)
{
	tracepoint__for_each_own_field(field, tracepoint)
		if (tracepoint->is_probe && field_tag__parse(field->name).kind == TAG_LENGTH)
			return true;
	return false;
}

static void set_number(const struct format_field *field, u64 number, u8 *raw)
{
	u32 narrow = number;

	if (field->size == sizeof(number))
		memcpy(raw + field->offset, &number, sizeof(number));
	else if (field->size == sizeof(narrow))
		memcpy(raw + field->offset, &narrow, sizeof(narrow));
}

static void scrub(const struct tracepoint *tracepoint, const struct format_field *array, u8 *raw,
		  struct cursor all)
{
	struct text_fields fields = find_fields(tracepoint, array, all);

	if (!fields.length)
		return;

	struct probe_text text = probe_text__read(tracepoint, array, all);
	size_t kept = text.is_fault ? 0 : min(text.bytes.left, array->size);
	bool is_moved = text.bytes.next != raw + array->offset;
	u64 length = is_moved ? text.bytes.left : format_field__number(fields.length, all);

	if (kept && is_moved)
		memmove(raw + array->offset, text.bytes.next, kept);
	memset(raw + array->offset + kept, 0, array->size - kept);
	if (fields.address && !format_field__bytes(fields.address, all).overrun)
		set_number(fields.address, 0, raw);
	if (!fields.object || object_bytes(fields.object, all).overrun)
		return;
	memset(raw + fields.object->offset, 0, object_bytes(fields.object, all).left);
	set_number(fields.object, LIBCXX_IS_LONG, raw);
	set_number(fields.length, length, raw);
}

void probe_text__scrub(const struct tracepoint *tracepoint, u8 *raw, size_t size)
{
	struct cursor all = cursor__of(raw, size);

	if (!raw || !tracepoint__fits(tracepoint, all))
		return;
	tracepoint__for_each_own_field(field, tracepoint)
		if (probe_text__is_array(field))
			scrub(tracepoint, field, raw, all);
}
