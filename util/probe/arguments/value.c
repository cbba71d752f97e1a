// SPDX-License-Identifier: GPL-2.0-or-later
#include "probe/arguments/value.h"

#include <ctype.h>
#include <errno.h>

#include "base/suggest.h"
#include "probe/arguments/named-types.h"
#include "probe/arguments/result.h"
#include "probe/arguments/short-pointers.h"
#include "probe/arguments/variable-location.h"

#define MAX_UNNAMED 1024 /* structs and unions that are searched for a member */

struct error *value__wrong_type(const struct value *value, const char *complaint)
{
	AUTO_BUF struct buf name = {};

	value->type.reader->name(&value->type, &name);
	return error__coded(EDOM, "cannot be read: '%s' is of type %s, %s", value->name,
			    buf__string(&name), complaint);
}

/* clang gives each character of an array its own piece, even if they lie side by side. */
static bool locate_bytes(struct value *value, u64 size)
{
	struct place first, next;

	for (u32 i = 0; i < size; i++) {
		if (failed(variable_location__find(value->variables, &value->variable,
						   value->offset + i, 1, &next)))
			return false;
		first = i ? first : next;
		if (next.base != BASE_REGISTER || next.in_memory || next.load_count ||
		    next.offset || next.number != first.number || next.shift != first.shift + 8 * i)
			return false;
		value->place = first;
	}
	return true;
}

struct error *value__locate(struct value *value, u64 size)
{
	if (value->located)
		return NULL;
	value->located = true;
	if (value->is_result)
		return result__locate(value->variables, value->offset, size, &value->place);

	struct error *err = variable_location__find(value->variables, &value->variable,
						    value->offset, size, &value->place);

	if (err && err->code == ENOTSUP && size > 1 && size <= sizeof(u64) &&
	    locate_bytes(value, size))
		error__free(take(err));
	if (value->variable.is_global || (!err && value->place.base == BASE_ADDRESS))
		return err;

	bool is_unset = value->variables->site->step == STEP_ENTRY && !value->variable.is_parameter;

	if (!value->at_return && !is_unset)
		return err;
	error__free(err);
	if (is_unset)
		return error__coded(
			ENOTSUP,
			"is a local, which has no value at the entry and is gone at the return");
	return error__new(
		"is gone by the time the function returns; only $retval and globals can be read there, and with --probe in record or trace the parameters");
}

void value__advance(struct value *value, s64 bytes)
{
	if (value->located)
		place__advance(&value->place, bytes);
	else
		value->offset += bytes;
}

u32 value__word_size(const struct value *value)
{
	const struct arch *arch = value->variables->target->arch;

	return arch && value->place.base != BASE_CURRENT ? arch->word_size : sizeof(u64);
}

struct error *value__short_pointer(const struct value *value)
{
	return error__coded(
		EOVERFLOW,
		"is behind a pointer that is in memory here, and the kernel loads 8 bytes "
		"for a pointer even in a 32-bit program; %sprobe a line where it is in a register",
		value__word_size(value) == 4 ? "use --probe of kperf trace or kperf record, or " :
					       "");
}

struct error *value__follow_place(struct value *value)
{
	TRY(value__locate(value, value->type.size));

	struct place pointer = value->place;

	/* As under the x32 ABI. */
	if (pointer.in_memory && value->type.size == 4 && value__word_size(value) == 8)
		return value__short_pointer(value);
	if (pointer.shift)
		return error__coded(
			ENOTSUP, "is behind a pointer that shares its register with other values");
	if (!place__follow(&value->place) || value->pointer_count > PLACE_MAX_LOADS)
		return error__new("follows more than the limit of %d pointers", PLACE_MAX_LOADS);
	value->is_address = false;
	/* The running task and an address that is a constant are never null. */
	if (pointer.base != BASE_CURRENT || pointer.in_memory || pointer.load_count)
		value->pointers[value->pointer_count++] =
			place__is_constant_address(&pointer) ?
				(struct place){ BASE_CONSTANT, .number = 1 } :
				pointer;
	return NULL;
}

struct error *value__follow(struct value *value)
{
	TRY(value__follow_place(value));
	value->type = value->type.reader->inner(&value->type);
	value->may_be_flexible = true;
	return NULL;
}

struct error *value__follow_reference(struct value *value)
{
	bool is_scalar = value->type.kind == TYPE_REFERENCE &&
			 value->type.reader->inner(&value->type).kind != TYPE_STRUCT;

	return is_scalar ? value__follow(value) : NULL;
}

struct error *value__take_address(struct value *value)
{
	if (value->type.kind == TYPE_REFERENCE)
		TRY(value__follow(value));
	if (value->bit_size)
		return value__wrong_type(value, "and a bit field has no address");
	TRY(value__locate(value, 1));
	/* Without optimisation, the prologue has yet to give a parameter its stack slot. */
	if (!value->place.in_memory)
		return error__coded(value->variable.is_parameter ? EAGAIN : ENOTSUP,
				    "has no address here: '%s' is not in memory", value->name);
	value->place.in_memory = false;
	value->is_address = true;
	value->type = type__pointer_to(&value->type, value__word_size(value), value->arena);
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

bool type__find_member(const struct type *type, const char *name, struct member *found)
{
	struct suggestions near = { .typed = name };
	bool has_it = type->kind == TYPE_STRUCT &&
		      find_member(type, name, &(int){ MAX_UNNAMED }, &near, found);

	suggestions__offer(&near, "", NULL);
	return has_it;
}

void value__enter(struct value *value, const struct member *member)
{
	u64 bits = value->bit_offset + member->bit_offset;

	value__advance(value, (s64)(bits / 8));
	value->may_be_flexible = value->may_be_flexible && is_last_member(&value->type, member);
	value->type = member->type;
	value->bit_offset = bits % 8;
	value->bit_size = member->bit_size;
}

/* A dot and an arrow mean the same, as they do in Go and Rust. */
struct error *value__select_member(struct value *value, const char *name)
{
	struct suggestions near = { .typed = name };
	struct member member;

	for (int i = 0; i < 2 && type__is_pointer(&value->type); i++)
		TRY(value__follow(value));
	if (value->type.kind != TYPE_STRUCT)
		return value__wrong_type(value, "which has no members");

	/* Rust's tuple.0 is called __0. */
	AUTO_FREE char *numbered = isdigit((u8)*name) ? xasprintf("__%s", name) : NULL;

	if (!find_member(&value->type, numbered ?: name, &(int){ MAX_UNNAMED }, &near, &member)) {
		if (!value->type.size && !near.count)
			return value__wrong_type(value,
						 "whose members the debug information leaves out");

		AUTO_FREE char *complaint = xasprintf("which has no member '%s'", name);

		return suggestions__offer(&near, "", value__wrong_type(value, complaint));
	}
	value__enter(value, &member);
	value->name = name;
	return suggestions__offer(&near, "", NULL);
}

struct error *value__select_element(struct value *value, s64 index)
{
	if (value->type.kind == TYPE_REFERENCE)
		TRY(value__follow(value));
	if (value->type.kind == TYPE_POINTER) {
		TRY(value__follow(value));
	} else if (value->type.kind == TYPE_ARRAY) {
		/* Old code gives a flexible array the length 1. */
		if (index < 0 || (value->type.count > 1 && (u64)index >= value->type.count))
			return error__coded(EDOM, "is out of bounds: '%s' has %" PRIu64 " elements",
					    value->name, value->type.count);
		value->type = value->type.reader->inner(&value->type);
	} else {
		return value__wrong_type(value, "which cannot be indexed");
	}
	if (!value->type.size)
		return value__wrong_type(value, "whose size is not known");
	value->may_be_flexible &= value->type.kind != TYPE_ARRAY;
	value__advance(value, (s64)((u64)index * value->type.size));
	return NULL;
}

struct error *value__finish_place(const struct value *value, struct place *place, const char *type)
{
	if (value->variables->site->is_advanced && place->base != BASE_CURRENT &&
	    !short_pointers__forward(value->variables, place))
		return value__short_pointer(value);
	if (place__is_constant_address(place))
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
		return value__short_pointer(value);
	return NULL;
}

const struct place *value__copy_pointers(const struct value *value, u32 *count)
{
	*count = value->pointer_count;
	return (const void *)arena__copy(value->arena, value->pointers,
					 *count * sizeof(struct place));
}
