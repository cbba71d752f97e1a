// SPDX-License-Identifier: GPL-2.0-or-later
#include "probe/arguments/fetch.h"

#include <ctype.h>
#include <errno.h>

#include "base/suggest.h"
#include "probe/arguments/short-pointers.h"
#include "probe/arguments/variable-location.h"

#define STRING_MAX 4096		/* the kernel reads no more of a string */
#define I386_RESULT_HIGH_HALF 2 /* edx */
#define MAX_UNNAMED 1024	/* structs and unions that are searched for a member */

/*
 * The value reached so far. A struct may be scattered over registers, so the variable is located
 * only when it is known which bytes of it are wanted.
 */
struct value {
	const struct variables *variables;
	struct variable variable;
	bool at_return, located;
	u64 offset; /* into the variable, until it is located */
	struct place place;
	struct type type;
	u32 bit_offset, bit_size;
	bool may_be_flexible; /* it is the last member of an object behind a pointer */
	const char *name;
	struct place pointers[PLACE_MAX_LOADS + 1]; /* that have been followed */
	u32 pointer_count;
};

static struct error *wrong_type(const struct value *value, const char *complaint)
{
	AUTO_BUF struct buf name = {};

	value->type.reader->name(&value->type, &name);
	return error__coded(EDOM, "cannot be read: '%s' is of type %s, %s", value->name,
			    buf__string(&name), complaint);
}

static struct error *locate(struct value *value, u64 size)
{
	if (value->located)
		return NULL;
	value->located = true;

	struct error *err = variable_location__find(value->variables, &value->variable,
						    value->offset, size, &value->place);

	if (!value->at_return || value->variable.is_global ||
	    (!err && value->place.base == BASE_ADDRESS))
		return err;
	error__free(err);
	return error__new(
		"is gone by the time the function returns; only $retval and globals can be read there");
}

static void advance(struct value *value, s64 bytes)
{
	if (value->located)
		place__advance(&value->place, bytes);
	else
		value->offset += bytes;
}

static u32 word_size(const struct value *value)
{
	const struct arch *arch = value->variables->target->arch;

	return arch ? arch->word_size : sizeof(u64);
}

static struct error *short_pointer(const struct value *value)
{
	return error__coded(
		EOVERFLOW,
		"is behind a pointer that is in memory here, and the kernel loads 8 bytes "
		"for a pointer even in a 32-bit program; %sprobe a line where it is in a register",
		word_size(value) == 4 ? "use --probe of kperf trace or kperf record, or " : "");
}

static bool is_constant_address(const struct place *place)
{
	return !place->in_memory && !place->load_count &&
	       (place->base == BASE_ADDRESS || place->base == BASE_SYMBOL);
}

static struct error *follow_place(struct value *value)
{
	TRY(locate(value, value->type.size));

	struct place pointer = value->place;

	/* As under the x32 ABI. */
	if (pointer.in_memory && value->type.size == 4 && word_size(value) == 8)
		return short_pointer(value);
	if (pointer.shift)
		return error__coded(
			ENOTSUP, "is behind a pointer that shares its register with other values");
	if (!place__follow(&value->place) || value->pointer_count > PLACE_MAX_LOADS)
		return error__new("follows more than the limit of %d pointers", PLACE_MAX_LOADS);
	/* A probe cannot show a constant address, but that is never null. */
	value->pointers[value->pointer_count++] =
		is_constant_address(&pointer) ? (struct place){ BASE_CONSTANT, .number = 1 } :
						pointer;
	return NULL;
}

static struct error *follow(struct value *value)
{
	TRY(follow_place(value));
	value->type = value->type.reader->inner(&value->type);
	value->may_be_flexible = true;
	return NULL;
}

static bool is_last_member(const struct type *type, const struct member *wanted)
{
	AUTO_VEC member_vec members = {};

	type->reader->members(type, &members);
	vec__for_each(member, &members)
		if (member->bit_offset > wanted->bit_offset)
			return false;
	return true;
}

static bool find_member(const struct type *type, const char *name, int *budget,
			struct suggestions *near, struct member *found)
{
	AUTO_VEC member_vec members = {};

	type->reader->members(type, &members);
	vec__for_each(member, &members) {
		*found = *member;
		if (member->name && streq(member->name, name))
			return true;
		if (member->name)
			suggestions__consider(near, member->name);
	}
	vec__for_each(member, &members) {
		if (!member->name && member->type.kind == TYPE_STRUCT && --*budget >= 0 &&
		    find_member(&member->type, name, budget, near, found)) {
			found->bit_offset += member->bit_offset;
			return true;
		}
	}
	return false;
}

/* A dot and an arrow mean the same, as they do in Go and Rust. */
static struct error *select_member(struct value *value, const char *name)
{
	struct suggestions near = { .typed = name };
	struct member member;

	for (int i = 0;
	     i < 2 && (value->type.kind == TYPE_POINTER || value->type.kind == TYPE_REFERENCE); i++)
		TRY(follow(value));
	if (value->type.kind != TYPE_STRUCT)
		return wrong_type(value, "which has no members");

	/* Rust's tuple.0 is called __0. */
	AUTO_FREE char *numbered = isdigit((u8)*name) ? xasprintf("__%s", name) : NULL;

	if (!find_member(&value->type, numbered ?: name, &(int){ MAX_UNNAMED }, &near, &member)) {
		if (!value->type.size && !near.count)
			return wrong_type(value, "whose members the debug information leaves out");

		AUTO_FREE char *complaint = xasprintf("which has no member '%s'", name);

		return suggestions__offer(&near, "", wrong_type(value, complaint));
	}
	advance(value, (s64)(member.bit_offset / 8));
	value->may_be_flexible = value->may_be_flexible && is_last_member(&value->type, &member);
	value->type = member.type;
	value->bit_offset = member.bit_offset % 8;
	value->bit_size = member.bit_size;
	value->name = name;
	return suggestions__offer(&near, "", NULL);
}

static struct error *select_element(struct value *value, s64 index)
{
	if (value->type.kind == TYPE_REFERENCE)
		TRY(follow(value));
	if (value->type.kind == TYPE_POINTER) {
		TRY(follow(value));
	} else if (value->type.kind == TYPE_ARRAY) {
		/* Old code gives a flexible array the length 1. */
		if (index < 0 || (value->type.count > 1 && (u64)index >= value->type.count))
			return error__coded(EDOM, "is out of bounds: '%s' has %" PRIu64 " elements",
					    value->name, value->type.count);
		value->type = value->type.reader->inner(&value->type);
	} else {
		return wrong_type(value, "which cannot be indexed");
	}
	if (!value->type.size)
		return wrong_type(value, "whose size is not known");
	value->may_be_flexible &= value->type.kind != TYPE_ARRAY;
	advance(value, (s64)((u64)index * value->type.size));
	return NULL;
}

static const char *take_name(const char **rest, struct arena *arena)
{
	const char *start = *rest;

	while (isalnum((u8) * *rest) || **rest == '_' || **rest == '$' || **rest == '~' ||
	       **rest == ':' || **rest & 0x80)
		++*rest;
	return arena__copy(arena, start, *rest - start);
}

/* In a C++ method, a member of the object hides a global of its name. */
static bool start_at_object(struct value *value, const char *name)
{
	struct suggestions near = { .typed = name };
	struct member member;
	bool found = false;

	vec__for_each(local, &value->variables->locals) {
		if (!streq(local->name, "this") || local->type.kind != TYPE_POINTER ||
		    !local->is_artificial)
			continue;

		struct type object = local->type.reader->inner(&local->type);

		found = object.kind == TYPE_STRUCT &&
			find_member(&object, name, &(int){ MAX_UNNAMED }, &near, &member);
		if (found) {
			value->variable = *local;
			value->type = local->type;
			break;
		}
	}
	suggestions__offer(&near, "", NULL);
	return found;
}

static struct error *start_value(struct value *value, const char **rest, struct arena *arena)
{
	const char *name = value->name = take_name(rest, arena), *after;

	if (streq(name, "$retval")) {
		value->type = value->variables->result;
		value->located = true;
		value->place = (struct place){ .base = BASE_RETURN_VALUE };
		return variable_location__check_result(value->variables);
	}

	AUTO_ERROR struct error *err = variables__find(value->variables, name, &value->variable);

	if ((err || value->variable.is_global) && start_at_object(value, name))
		return select_member(value, name);
	/* The name of a Go global starts with its package and a dot. */
	if (err && skip_prefix(*rest, ".", &after)) {
		value->name = take_name(&after, arena);
		if (!failed(variables__find(value->variables,
					    arena__printf(arena, "%s.%s", name, value->name),
					    &value->variable))) {
			error__free(take(err));
			*rest = after;
		}
	}
	value->type = value->variable.type;
	return take(err);
}

static struct error *walk(struct value *value, const char *rest, struct arena *arena)
{
	TRY(start_value(value, &rest, arena));
	while (*rest) {
		char *end;
		s64 index = *rest == '[' ? strtoll(rest + 1, &end, 0) : 0;

		if (skip_prefix(rest, "->", &rest) || skip_prefix(rest, ".", &rest)) {
			TRY(select_member(value, take_name(&rest, arena)));
		} else if (*rest == '[' && end > rest + 1 && *end == ']' && index >= INT32_MIN &&
			   index <= INT32_MAX) {
			TRY(select_element(value, index));
			rest = end + 1;
		} else {
			return error__new(
				"is not understood from '%s': expected ->MEMBER, .MEMBER or [NUMBER]",
				rest);
		}
	}

	bool is_scalar_reference = value->type.kind == TYPE_REFERENCE &&
				   value->type.reader->inner(&value->type).kind != TYPE_STRUCT;

	return is_scalar_reference ? follow(value) : NULL;
}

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
		return wrong_type(value, "whose elements are not numbers; pick one with [N]");
	if (!type->count || type->count > FETCH_ARRAY_MAX)
		return wrong_type(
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
			  (type->kind == TYPE_INTEGER && type->size == word_size(value));

	if (type->kind != TYPE_ARRAY && !is_pointer)
		return wrong_type(value, "not a pointer or an array");
	fetch->type = cast;
	TRY(cast ? NULL : choose_array_type(value, arena, fetch));
	TRY(is_pointer ? follow_place(value) : locate(value, type->size ?: 1));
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

	TRY(locate(value, size));
	fetch->tag = TAG_TEXT;
	fetch->in_user_space |= cast && *cast == 'u';
	if (value->place.in_memory) {
		fetch->text_size = size;
		fetch->pointer_count = value->pointer_count;
		fetch->pointers = (const void *)arena__copy(
			arena, value->pointers, value->pointer_count * sizeof(struct place));
		return NULL;
	}
	if (size > 8)
		return not_in_memory();
	/* The bytes above it come out as zeroes, which end the text. */
	fetch->size = size;
	fetch->type = "x64";
	return finish_bits(value, arena, fetch);
}

/* Also adapts the place to a site that short_pointers__advance() has moved. */
static struct error *finish_place(const struct value *value, struct place *place, const char *type)
{
	if (value->variables->site->is_advanced &&
	    !short_pointers__forward(value->variables, place))
		return short_pointer(value);
	if (is_constant_address(place))
		return error__coded(
			ENOTSUP,
			"is optimised away here: it is a constant address, which a probe can follow but not show");
	if (!place->in_memory && place->offset &&
	    (place->base != BASE_CONSTANT || place->load_count))
		return error__coded(
			ENOTSUP,
			"is optimised away here: it is kept only as a sum, and a probe cannot add");
	if (!value->variables->defers &&
	    short_pointers__are_loaded(value->variables->target, place, type))
		return short_pointer(value);
	return NULL;
}

/* A 32-bit program keeps a 64-bit number in two places, unless it is in memory. */
static struct error *finish_wide(struct value *value, struct arena *arena, struct fetch *fetch)
{
	struct value high = *value;
	struct place *low = &value->place;

	TRY(locate(value, 4));
	advance(&high, 4);
	TRY(locate(&high, 4));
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
	return finish_place(&high, &fetch->high_half, fetch->type);
}

static struct error *finish_scalar(struct value *value, const char *cast, struct arena *arena,
				   struct fetch *fetch)
{
	const struct type *type = &value->type;
	u64 bits = 0;
	bool is_plain_cast = cast && strchr("sux", *cast) && text__to_u64(cast + 1, &bits) &&
			     bits % 8 == 0 && is_loadable(bits / 8);

	value->bit_size = value->bit_size ?: type->bit_size;
	/* A bit field that fills whole bytes is an ordinary number. */
	if (value->bit_size && !value->bit_offset && value->bit_size % 8 == 0 &&
	    is_loadable(value->bit_size / 8)) {
		value->type.size = value->bit_size / 8;
		value->bit_size = 0;
	}
	if (!cast && type->kind == TYPE_FLOAT && !is_plain_float(type))
		return wrong_type(
			value,
			"and only float and double can be shown; add :x32 or :x64 to see its first bits");
	if (!is_loadable(type->size) && !(is_plain_cast && bits / 8 <= type->size))
		return wrong_type(value, type->kind == TYPE_STRUCT ?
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
	if (fetch->size > word_size(value) && !value->bit_size)
		return finish_wide(value, arena, fetch);
	TRY(locate(value,
		   value->bit_size ? (value->bit_offset + value->bit_size + 7) / 8 : fetch->size));
	return value->bit_size || value->place.shift ? finish_bits(value, arena, fetch) : NULL;
}

struct error *fetch__resolve(const struct variables *variables,
			     const struct probe_argument *argument, bool at_return,
			     struct arena *arena, struct fetch *fetch)
{
	struct value value = { variables, .at_return = at_return };
	const char *cast = argument->type;

	*fetch = (struct fetch){ .in_user_space = argument->in_user_space };
	TRY(walk(&value, argument->expression, arena));
	if (is_bounded_text(&value, cast))
		TRY(finish_text(&value, cast, arena, fetch));
	else if (cast ? strstr(cast, "string") || strchr(cast, '[') : value.type.kind == TYPE_ARRAY)
		TRY(finish_sequence(&value, cast, arena, fetch));
	else
		TRY(finish_scalar(&value, cast, arena, fetch));
	fetch->place = value.place;
	fetch->name = argument->name ?: streq(value.name, "$retval") ? NULL : value.name;
	TRY(finish_place(&value, &fetch->place, fetch->type));
	/* The last pointer is then in a register, and the program has followed the others. */
	if (variables->site->is_advanced && fetch->pointer_count) {
		struct place last = { BASE_REGISTER, .number = fetch->place.number };

		fetch->pointers = (const void *)arena__copy(arena, &last, sizeof(last));
		fetch->pointer_count = fetch->place.base == BASE_REGISTER;
	}
	return NULL;
}
