// SPDX-License-Identifier: GPL-2.0-or-later
#include "probe/arguments/value-fetch.h"

#include <ctype.h>
#include <errno.h>

#include "probe/arguments/address-of.h"
#include "probe/arguments/counted-text.h"

#define STRING_MAX 4096		/* the kernel reads no more of a string */
#define I386_RESULT_HIGH_HALF 2 /* edx */

static const char *scalar_type(const struct type *type, char letter, u64 size, struct arena *arena)
{
	return arena__printf(arena, "%c%u", letter ?: type->is_signed ? 's' : 'x', (u32)size * 8);
}

static bool is_loadable(u64 size)
{
	return size == 1 || size == 2 || size == 4 || size == 8;
}

static bool is_plain_float(const struct type *type)
{
	return type->kind == TYPE_FLOAT && !type->is_special_float &&
	       (type->size == 4 || type->size == 8);
}

static void tag_float(const struct type *type, struct fetch *fetch)
{
	if (type->kind != TYPE_FLOAT)
		return;
	fetch->tag = TAG_FLOAT;
	fetch->tag_number = type->size * 8;
}

static bool holds_chars(const struct type *array)
{
	struct type element = array->reader->inner(array);
	AUTO_BUF struct buf name = {};

	element.reader->name(&element, &name);
	return element.size == 1 && ends_with(buf__string(&name), "char") &&
	       !strstr(name.data, "signed");
}

/* Whether the kernel, if it read a string there, could run past the end of the array. */
static bool is_bounded_text(const struct value *value, const char *cast)
{
	const struct type *type = &value->type;

	return type->kind == TYPE_ARRAY && (cast ? ends_with(cast, "string") : holds_chars(type)) &&
	       type->size && type->size < STRING_MAX &&
	       !(type->count == 1 && value->may_be_flexible);
}

static struct error *choose_array_type(const struct value *value, struct arena *arena,
				       struct fetch *fetch)
{
	const struct type *type = &value->type;
	struct type element = type->reader->inner(type);

	if (holds_chars(type)) {
		fetch->type = "string";
		return NULL;
	}
	if (!is_plain_float(&element) &&
	    ((element.kind != TYPE_INTEGER && element.kind != TYPE_POINTER) ||
	     !is_loadable(element.size)))
		return value__wrong_type(value,
					 "whose elements are not numbers; pick one with [N]");
	if (!type->count || type->count > FETCH_ARRAY_MAX)
		return value__wrong_type(
			value,
			"and a probe reads at most 64 elements; say how many, as in :x32[8]");
	fetch->type = arena__printf(arena, "%s[%u]", scalar_type(&element, 0, element.size, arena),
				    (u32)type->count);
	tag_float(&element, fetch);
	return NULL;
}

static struct error *not_in_memory(void)
{
	return error__coded(ENOTSUP, "is not in memory here; pick its elements with [N]");
}

/* Strings and arrays are read from where the value lies, or from where it points. */
static struct error *finish_sequence(struct value *value, const char *cast, struct arena *arena,
				     struct fetch *fetch)
{
	struct type *type = &value->type;
	bool is_pointer = type->kind == TYPE_POINTER ||
			  (type->kind == TYPE_INTEGER && type->size == value__word_size(value) &&
			   !value->bit_size);

	if (type->kind != TYPE_ARRAY && !is_pointer)
		return value__wrong_type(value, "not a pointer or an array");
	fetch->type = cast;
	TRY(cast ? NULL : choose_array_type(value, arena, fetch));
	TRY(is_pointer ? value__follow_place(value) : value__locate(value, type->size ?: 1));
	return value->place.in_memory ? NULL : not_in_memory();
}

static struct error *too_wide(void)
{
	return error__coded(ENOTSUP, "spans more than the 8 bytes that a probe loads at once");
}

static struct error *finish_bits(struct value *value, struct arena *arena, struct fetch *fetch)
{
	struct place *place = &value->place;

	fetch->bit_size = value->bit_size ?: fetch->size * 8;
	fetch->bit_offset = value->bit_offset + place->shift;
	place->shift = 0;
	if (!fetch->bit_size || fetch->bit_size > 64 || fetch->bit_offset > 64)
		return too_wide();
	if (place->base == BASE_CONSTANT && !place->in_memory && !place->load_count &&
	    fetch->bit_offset < 64) {
		u64 bits = (place->number + place->offset) >> fetch->bit_offset
								      << (64 - fetch->bit_size);

		*place = (struct place){
			BASE_CONSTANT,
			.number = fetch->is_signed ? (u64)((s64)bits >> (64 - fetch->bit_size)) :
						     bits >> (64 - fetch->bit_size)
		};
		fetch->bit_size = fetch->bit_offset = 0;
		return NULL;
	}
	if (fetch->is_signed) {
		fetch->tag = TAG_SIGNED;
		fetch->tag_number = fetch->bit_size;
	}
	for (fetch->size = 1; fetch->size * 8 < fetch->bit_offset + fetch->bit_size;)
		fetch->size *= 2;
	if (fetch->size > 8)
		return too_wide();
	fetch->is_signed = false;
	fetch->type = arena__printf(arena, "b%u@%u/%u", fetch->bit_size, fetch->bit_offset,
				    fetch->size * 8);
	return NULL;
}

static struct error *finish_text(struct value *value, const char *cast, struct arena *arena,
				 struct fetch *fetch)
{
	u32 size = value->type.size;

	TRY(value__locate(value, size));
	fetch->tag = TAG_TEXT;
	fetch->in_user_space |= cast && *cast == 'u';
	if (value->place.in_memory) {
		fetch->text_size = size;
		fetch->pointers = value__copy_pointers(value, &fetch->pointer_count);
		return NULL;
	}
	if (size > 8)
		return not_in_memory();
	/* The bytes above it come out as zeroes, which end the text. */
	fetch->size = size;
	fetch->type = "x64";
	return finish_bits(value, arena, fetch);
}

/* A 32-bit program keeps a 64-bit number in two places, unless it is in memory. */
static struct error *finish_wide(struct value *value, struct arena *arena, struct fetch *fetch)
{
	struct value high = *value;
	struct place *low = &value->place;

	TRY(value__locate(value, 4));
	value__advance(&high, 4);
	TRY(value__locate(&high, 4));
	if (low->base == BASE_RETURN_VALUE && !low->in_memory)
		high.place = (struct place){ BASE_REGISTER, .number = I386_RESULT_HIGH_HALF };
	if (place__is_followed_by(low, &high.place, 4))
		return NULL;
	if (fetch->tag || high.place.shift || !strchr("sux", *fetch->type) ||
	    !isdigit((u8)fetch->type[1]))
		return error__coded(ENOTSUP, "is spread over several places here");
	fetch->tag = TAG_HIGH_HALF;
	fetch->tag_number = 32;
	fetch->type = arena__printf(arena, "%c32", *fetch->type);
	fetch->high_half = high.place;
	return value__finish_place(&high, &fetch->high_half, fetch->type);
}

static struct error *finish_scalar(struct value *value, const char *cast, struct arena *arena,
				   struct fetch *fetch)
{
	const struct type *type = &value->type;
	u64 bits = 0;
	bool is_plain_cast = cast && strchr("sux", *cast) && text__to_u64(cast + 1, &bits) &&
			     bits % 8 == 0 && is_loadable(bits / 8);

	value->bit_size = value->bit_size ?: type->bit_size;
	/* The top bit of an unsigned bit field is no sign of a wider number. */
	if (is_plain_cast && *cast == 's' && value->bit_size && value->bit_size < bits &&
	    !type->is_signed)
		cast = "u64";
	/* A bit field that fills whole bytes is an ordinary number. */
	if (value->bit_size && !value->bit_offset && value->bit_size % 8 == 0 &&
	    is_loadable(value->bit_size / 8)) {
		value->type.size = value->bit_size / 8;
		value->bit_size = 0;
	}
	if (!cast && type->kind == TYPE_FLOAT && !is_plain_float(type))
		return value__wrong_type(
			value,
			"and only float and double can be shown; add :x32 or :x64 to see its first bits");
	if (!is_loadable(type->size) && !(is_plain_cast && bits / 8 <= type->size))
		return value__wrong_type(value, type->kind == TYPE_STRUCT ?
							"which is no single number; name a member" :
							"which is no single number");
	/* Loading more bytes than the value has would show its neighbours. */
	fetch->size = is_plain_cast ? min(bits / 8, type->size) : type->size;
	fetch->is_signed = cast ? is_plain_cast && *cast == 's' : type->is_signed;
	/* A bit field's own type says whether its top bit is a sign. */
	fetch->is_signed &= !value->bit_size || type->is_signed;
	if (!cast)
		tag_float(type, fetch);
	fetch->type = cast && !is_plain_cast ?
			      cast :
			      scalar_type(type, cast ? *cast : '\0', fetch->size, arena);
	if (fetch->size > value__word_size(value) && !value->bit_size)
		return finish_wide(value, arena, fetch);
	TRY(value__locate(value, value->bit_size ? (value->bit_offset + value->bit_size + 7) / 8 :
						   fetch->size));
	return value->bit_size || value->place.shift ? finish_bits(value, arena, fetch) : NULL;
}

static struct error *finish(struct value *value, const char *cast, struct fetch *fetch)
{
	struct arena *arena = value->arena;

	if (!value->variables->are_for_bpf && counted_text__fits(value, cast))
		return counted_text__fetch(value, cast, fetch);
	if (is_bounded_text(value, cast))
		return finish_text(value, cast, arena, fetch);
	if (cast ? strstr(cast, "string") || strchr(cast, '[') : value->type.kind == TYPE_ARRAY)
		return finish_sequence(value, cast, arena, fetch);
	if (value->is_address && cast && !streq(cast, "x64"))
		return error__new("is an address, which is always shown in hex");
	return value->is_address ? address_of__fetch(value, fetch) :
				   finish_scalar(value, cast, arena, fetch);
}

struct error *value__fetch(struct value *value, const char *cast, bool in_user_space,
			   struct fetch *fetch)
{
	*fetch = (struct fetch){ .in_user_space = in_user_space };
	TRY(finish(value, cast, fetch));
	fetch->place = value->place;
	TRY(value__finish_place(value, &fetch->place, fetch->type));
	/* The last pointer is then in a register, and the program has followed the others. */
	if (value->variables->site->is_advanced && fetch->pointer_count &&
	    fetch->place.base != BASE_CURRENT) {
		struct place last = { BASE_REGISTER, .number = fetch->place.number };

		fetch->pointers = (const void *)arena__copy(value->arena, &last, sizeof(last));
		fetch->pointer_count = fetch->place.base == BASE_REGISTER;
	}
	return NULL;
}
