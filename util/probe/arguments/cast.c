// SPDX-License-Identifier: GPL-2.0-or-later
#include "probe/arguments/cast.h"

static bool is_same_class(const struct type *type, const struct type *other)
{
	const struct type_reader *reader = type->reader;

	return *reader->own_name(type) &&
	       streq(reader->own_name(type), other->reader->own_name(other)) &&
	       streq(reader->namespace_name(type), other->reader->namespace_name(other));
}

/* Sets @offset to where @base lies in @derived. */
static bool find_base(const struct type *derived, const struct type *base, int *budget, s64 *offset)
{
	AUTO_VEC member_vec members = {};

	if (derived->kind != TYPE_STRUCT || base->kind != TYPE_STRUCT || --*budget < 0)
		return false;
	derived->reader->members(derived, &members);
	vec__for_each(member, &members) {
		*offset = 0;
		if (!member->name && (is_same_class(&member->type, base) ||
				      find_base(&member->type, base, budget, offset))) {
			*offset += (s64)(member->bit_offset / 8);
			return true;
		}
	}
	return false;
}

static bool has_virtual_base(const struct type *type)
{
	return type->reader->has_virtual_base && type->reader->has_virtual_base(type);
}

/* Where a virtual base lies depends on the object. */
static struct error *check_unrelated(struct value *value, const struct type *old,
				     const struct type *new, s64 *offset)
{
	*offset = 0;
	if (old->kind != TYPE_STRUCT || new->kind != TYPE_STRUCT || is_same_class(old, new) ||
	    !(has_virtual_base(old) || has_virtual_base(new)))
		return NULL;
	return value__wrong_type(value, "and a probe cannot find a virtual base class");
}

/* A cast between a C++ class and one of its bases moves the pointer. */
static struct error *cast_pointer(struct value *value, const struct type *to)
{
	struct type old = value->type.reader->inner(&value->type), new = to->reader->inner(to);
	s64 offset = 0;

	if (find_base(&new, &old, &(int){ MAX_BASES }, &offset))
		offset = -offset;
	else if (!find_base(&old, &new, &(int){ MAX_BASES }, &offset))
		TRY(check_unrelated(value, &old, &new, &offset));
	if (offset) {
		TRY(value__follow(value));
		value__advance(value, offset);
		TRY(value__take_address(value));
	}
	value->type = *to;
	return NULL;
}

static bool is_bool(const struct type *type)
{
	const char *name = type->reader->own_name(type);

	return streq(name, "bool") || streq(name, "_Bool");
}

/* The result is a bit field of the bits that the two types share, unless those fill it. */
static struct error *cast_number(struct value *value, struct type to)
{
	const struct type *from = &value->type;
	u64 from_bits = value->bit_size ?: from->bit_size ?: from->size * 8;
	u64 to_bits = to.bit_size ?: to.size * 8;

	if (is_bool(&to) && !is_bool(from) && from_bits > 1)
		return value__wrong_type(
			value, "which a probe cannot compare with 0; (u8) gives its low byte");
	if (to_bits > from_bits && (type__is_pointer(&to) || (from->is_signed && !to.is_signed)))
		return value__wrong_type(value, "which a probe cannot widen to that");
	if (value->is_address && to_bits < from_bits)
		return value__wrong_type(value, "and a probe cannot narrow an address");
	if (to_bits > from_bits)
		to.is_signed = from->is_signed;
	if (to_bits > from_bits || value->bit_offset)
		value->bit_size = min(from_bits, to_bits);
	else
		value->bit_size = 0;
	value->type = to;
	return NULL;
}

struct error *cast__apply(struct value *value, struct type to)
{
	const struct type *from = &value->type;

	TRY(value__follow_reference(value));
	if (from->kind == TYPE_REFERENCE && !type__is_pointer(&to))
		TRY(value__follow(value));
	if (from->kind == TYPE_ARRAY && type__is_pointer(&to))
		TRY(value__take_address(value));
	if ((from->kind != TYPE_INTEGER && !type__is_pointer(from)) ||
	    (to.kind != TYPE_INTEGER && !type__is_pointer(&to)))
		return value__wrong_type(value, "and a cast is only among integers and pointers");
	/* In the kernel's C, a named struct can be a member without a name, and is no base. */
	if (type__is_pointer(from) && type__is_pointer(&to) && from->size == to.size &&
	    value->variables->target->kind == BINARY_USER && value->place.base != BASE_CURRENT)
		return cast_pointer(value, &to);
	return cast_number(value, to);
}
