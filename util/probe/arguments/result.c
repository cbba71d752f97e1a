// SPDX-License-Identifier: GPL-2.0-or-later
#include "probe/arguments/result.h"

#include <errno.h>

#include "dwarf/scope/producer.h"
#include "probe/arguments/convention.h"
#include "probe/arguments/string-layout.h"
#include "probe/flow/result-use.h"

#define IN_REGISTERS_MAX 16 /* bytes, in C */
#define MAX_PARTS 256
#define SECOND_REGISTER 1 /* rdx, and x1 on arm64 */
#define GO_FLOAT_REGISTERS 15

/* A number or a pointer in a struct. */
struct part {
	u64 offset, size;
	bool is_float;
};

struct parts {
	VEC(struct part) all;
	int budget;
	bool has_array;	   /* of several elements */
	bool has_opaque;   /* a struct without members that takes room, as a Rust enum does */
	bool is_irregular; /* it has a part that the usual rules do not cover, or too many */
};

static void parts__free(struct parts *parts)
{
	vec__free(&parts->all);
}

static void add_parts(const struct type *type, u64 offset, bool is_bit_field, struct parts *parts)
{
	AUTO_VEC member_vec members = {};

	if (--parts->budget < 0) {
		parts->is_irregular = true;
	} else if (type->kind == TYPE_STRUCT) {
		type->reader->members(type, &members);
		parts->has_opaque |= !members.len && type->size;
		vec__for_each(member, &members)
			add_parts(&member->type, offset + member->bit_offset / 8, member->bit_size,
				  parts);
	} else if (type->kind == TYPE_ARRAY) {
		struct type element = type->reader->inner(type);

		parts->has_array |= type->count > 1;
		for (u64 i = 0; i < type->count && parts->budget >= 0; i++)
			add_parts(&element, offset + i * element.size, false, parts);
	} else if (type->size) {
		parts->is_irregular |= type->size > 8 || type->is_special_float ||
				       (!is_bit_field && offset % type->size);
		vec__push(&parts->all,
			  { offset, is_bit_field ? 1 : type->size, type->kind == TYPE_FLOAT });
	}
}

static struct error *in_float_register(void)
{
	return error__coded(ENOTSUP, "is in a floating-point register, which a probe cannot read");
}

static struct error *not_whole(void)
{
	return error__coded(ENOTSUP, "is not returned whole in a place that a return probe reads");
}

/*
 * A compiler drops the result of a static function, or a part of it, if no caller uses that. At
 * best it records that the signature has changed, and LLVM often does not, so the code has to show
 * that the register of this @number is in use.
 */
static struct error *check_use(const struct variables *variables, u32 number, bool is_plain)
{
	const struct raw_symbol *symbol = variables->site->symbol;
	const struct scope *scope = variables->scope;

	if (!symbol || !scope)
		return NULL;

	bool is_changed = strstr(symbol->name, ".isra") || scope__has_private_convention(scope);
	bool may_be_changed = symbol->binding == STB_LOCAL && scope__is_from_llvm(scope) &&
			      (!is_plain || variables__look_optimised(variables));
	enum result_use use = is_changed || may_be_changed ?
				      result_use__find(variables->target, symbol->address, number) :
				      RESULT_IN_USE;

	if (use == RESULT_IN_USE || (use == RESULT_NO_CALLS && !is_changed))
		return NULL;
	return error__coded(
		ENOTSUP,
		"may be optimised away, since no caller is seen to use it; %%ax, or %%x0 on arm64, reads the register regardless");
}

static u32 first_register(const struct variables *variables)
{
	return variables->target->arch ? variables->target->arch->return_value : 0;
}

static struct error *in_register(const struct variables *variables, u32 number, u64 offset,
				 u64 size, struct place *place)
{
	if (offset + size > 8)
		return error__coded(ENOTSUP, "is spread over two registers; name its members");
	*place = number == first_register(variables) ?
			 (struct place){ .base = BASE_RETURN_VALUE } :
			 (struct place){ BASE_REGISTER, .number = number };
	place__advance(place, (s64)offset);
	return NULL;
}

/* The caller gives the address, and only on x86 does the function hand that back. */
static struct error *in_memory(const struct variables *variables, u64 offset, struct place *place)
{
	if (!arch__is_x86(variables->target->arch))
		return not_whole();
	*place = (struct place){ BASE_RETURN_VALUE, .offset = (s64)offset, .in_memory = true };
	return check_use(variables, first_register(variables), false);
}

/* Go gives each part a register of its own, unless they are too many or in an array. */
static struct error *locate_in_go(const struct variables *variables, const struct parts *parts,
				  u64 offset, u64 size, struct place *place)
{
	static const u8 x86_64[] = { 0, 3, 2, 5, 4, 8, 9, 10, 11 };
	bool is_x86 = arch__is_x86(variables->target->arch);
	const struct part *wanted = NULL;
	u32 integers = 0, index = 0;

	vec__for_each(part, &parts->all) {
		if (part->offset <= offset && offset + size <= part->offset + part->size) {
			wanted = part;
			index = integers;
		}
		integers += !part->is_float;
	}
	if (!wanted || parts->has_array || parts->is_irregular ||
	    integers > (is_x86 ? ARRAY_SIZE(x86_64) : 16) ||
	    parts->all.len - integers > GO_FLOAT_REGISTERS ||
	    variables->target->arch->word_size == 4)
		return not_whole();
	if (wanted->is_float)
		return in_float_register();
	return in_register(variables, is_x86 ? x86_64[index] : index, offset - wanted->offset, size,
			   place);
}

static bool has_integer_in(const struct parts *parts, u64 word)
{
	vec__for_each(part, &parts->all)
		if (!part->is_float && part->offset / 8 == word)
			return true;
	return false;
}

/* x86-64 returns each word that holds no integer in a floating-point register. */
static struct error *locate_in_words(const struct variables *variables, const struct parts *parts,
				     u64 offset, u64 size, struct place *place)
{
	bool is_x86 = arch__is_x86(variables->target->arch);
	bool has_first = has_integer_in(parts, 0), has_second = has_integer_in(parts, 1);
	bool uses_two = variables->result.size > 8 && (!is_x86 || (has_first && has_second));

	if (parts->is_irregular)
		return not_whole();
	if (is_x86 ? !has_integer_in(parts, offset / 8) : !has_first && !has_second)
		return in_float_register();
	/* If only one of two parts were returned, it would be in the first register. */
	TRY(check_use(variables, uses_two ? SECOND_REGISTER : first_register(variables),
		      variables->result.size <= 8));
	return in_register(variables,
			   uses_two && offset >= 8 ? SECOND_REGISTER : first_register(variables),
			   offset % 8, size, place);
}

/* Rust promises no convention. These are the cases in which its own agrees with that of C. */
static bool is_like_c(const struct parts *parts)
{
	const struct part *all = parts->all.items;

	if (parts->has_array || parts->has_opaque || !parts->all.len || parts->all.len > 2)
		return false;
	return parts->all.len == 1 ||
	       (all[0].offset + all[1].offset == 8 && all[0].offset % 8 == 0 && !all[0].is_float &&
		!all[1].is_float);
}

static struct error *locate_in_struct(const struct variables *variables, u64 offset, u64 size,
				      struct place *place)
{
	const struct scope *scope = variables->scope;
	const struct type *result = &variables->result;
	GUARD(parts__free) struct parts parts = { .budget = MAX_PARTS };

	if (!variables->target->arch || (scope && scope__producer(scope) == PRODUCER_ZIG))
		return not_whole();
	add_parts(result, 0, false, &parts);
	if (scope && scope__go_package(scope))
		return locate_in_go(variables, &parts, offset, size, place);

	bool is_rust = scope && scope__is_rust(scope);
	enum passing passing = !scope || is_rust		    ? PASSED_BY_VALUE :
			       string_layout__is_std_string(result) ? PASSED_BY_REFERENCE :
								      scope__result_passing(scope);

	if (passing == PASSED_BY_REFERENCE ||
	    (result->size > IN_REGISTERS_MAX && (passing == PASSED_BY_VALUE || result->size > 64)))
		return in_memory(variables, offset, place);
	if (passing == PASSING_UNKNOWN || (is_rust && !is_like_c(&parts)) ||
	    (scope && !convention__returns_struct(variables)))
		return not_whole();
	return locate_in_words(variables, &parts, offset, size, place);
}

struct error *result__check(const struct variables *variables)
{
	const struct type *result = &variables->result;

	if (result->kind == TYPE_VOID)
		return error__coded(ENODATA, "has no value: " RETURNS_NOTHING);
	if (result->kind == TYPE_FLOAT)
		return in_float_register();
	if (result->kind == TYPE_STRUCT)
		return NULL;
	if (result->size > 8)
		return error__coded(ENOTSUP,
				    "is larger than the register that a return probe reads");
	if (variables->scope && !scope__packs_result(variables->scope))
		return not_whole();
	return check_use(variables, first_register(variables), true);
}

struct error *result__locate(const struct variables *variables, u64 offset, u64 size,
			     struct place *place)
{
	if (variables->result.kind == TYPE_STRUCT)
		return locate_in_struct(variables, offset, size, place);
	return in_register(variables, first_register(variables), offset, size, place);
}
