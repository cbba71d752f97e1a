// SPDX-License-Identifier: GPL-2.0-or-later
#include "dwarf/scope/types.h"

#include "base/text.h"
#include "dwarf/die.h"
#include "dwarf/scope/enumerators.h"
#include "dwarf/units.h"

#define MAX_LINKS 64
#define MAX_PARTS 1024 /* of a type that fits in a register */

struct handle {
	Dwarf_Die die; /* as it was named; ->addr is NULL for void */
	struct debuginfo *info;
	u64 dimension; /* of an array with several: how many have been indexed */
};

_Static_assert(sizeof(struct handle) <= sizeof(((struct type *)0)->handle), "the handle must fit");

static const struct type_reader reader;

static struct handle handle_of(const struct type *type)
{
	struct handle handle;

	memcpy(&handle, type->handle, sizeof(handle));
	return handle;
}

static bool strip_typedefs(Dwarf_Die *die)
{
	for (int i = 0; die->addr && i < MAX_LINKS; i++) {
		int tag = dwarf_tag(die);

		if (dwarf_hasattr(die, DW_AT_signature) &&
		    die__reference(die, DW_AT_signature, die))
			continue;
		if (tag != DW_TAG_typedef && tag != DW_TAG_const_type &&
		    tag != DW_TAG_volatile_type && tag != DW_TAG_restrict_type &&
		    tag != DW_TAG_atomic_type)
			return true;
		if (!die__reference(die, DW_AT_type, die))
			break;
	}
	return false;
}

/* The length of one dimension, and whether there is such a dimension. */
static bool array_length(Dwarf_Die *array, u64 dimension, u64 *length)
{
	die__for_each_child(child, array) {
		if (dwarf_tag(&child) != DW_TAG_subrange_type || dimension--)
			continue;
		if (!die__number(&child, DW_AT_count, length))
			*length = die__number(&child, DW_AT_upper_bound, length) ? *length + 1 : 0;
		return true;
	}
	return false;
}

/* Zig tells the width of an i5 only by that name. */
static u32 bits_in_use(Dwarf_Die *die, u64 size)
{
	const char *name = dwarf_diename(die) ?: "";
	u64 bits = 0;

	if (!die__number(die, DW_AT_bit_size, &bits) && (*name == 'i' || *name == 'u'))
		text__to_u64(name + 1, &bits);
	return dwarf_tag(die) == DW_TAG_base_type && size <= 8 && bits < size * 8 ? bits : 0;
}

static void classify_number(Dwarf_Die *die, struct type *type)
{
	u64 encoding = DW_ATE_unsigned;
	Dwarf_Die underlying;

	if (!die__number(die, DW_AT_encoding, &encoding) &&
	    die__reference(die, DW_AT_type, &underlying) && strip_typedefs(&underlying))
		die__number(&underlying, DW_AT_encoding, &encoding);
	type->is_signed = encoding == DW_ATE_signed || encoding == DW_ATE_signed_char;
	type->bit_size = bits_in_use(die, type->size);
	type->is_special_float =
		encoding == DW_ATE_complex_float || encoding == DW_ATE_decimal_float;
	type->kind = encoding == DW_ATE_float || type->is_special_float ? TYPE_FLOAT : TYPE_INTEGER;
}

static void measure_array(Dwarf_Die *die, u64 dimension, struct type *type)
{
	Dwarf_Die element;
	u64 length;

	type->kind = TYPE_ARRAY;
	if (!die__reference(die, DW_AT_type, &element) ||
	    dwarf_aggregate_size(&element, &type->size))
		type->size = 0;
	array_length(die, dimension, &type->count);
	while (array_length(die, dimension++, &length))
		type->size *= length;
}

static struct type make_type(struct handle handle)
{
	struct type type = { TYPE_VOID, .reader = &reader };
	Dwarf_Die die = handle.die;

	memcpy(type.handle, &handle, sizeof(handle));
	if (!strip_typedefs(&die))
		return type;
	if (dwarf_aggregate_size(&die, &type.size))
		type.size = 0;
	switch (dwarf_tag(&die)) {
	case DW_TAG_base_type:
	case DW_TAG_enumeration_type:
		classify_number(&die, &type);
		break;
	case DW_TAG_pointer_type:
		type.kind = TYPE_POINTER;
		break;
	case DW_TAG_reference_type:
	case DW_TAG_rvalue_reference_type:
		type.kind = TYPE_REFERENCE;
		break;
	case DW_TAG_array_type:
		measure_array(&die, handle.dimension, &type);
		break;
	case DW_TAG_structure_type:
	case DW_TAG_class_type:
	case DW_TAG_union_type:
		type.kind = TYPE_STRUCT;
		type.is_incomplete = dwarf_hasattr(&die, DW_AT_declaration);
		break;
	default:
		type.kind = TYPE_OTHER;
	}
	return type;
}

struct type die__type(struct debuginfo *info, Dwarf_Die *die)
{
	struct handle handle = { .info = info };

	if (!die__reference(die, DW_AT_type, &handle.die))
		handle.die.addr = NULL;
	return make_type(handle);
}

struct type die__as_type(struct debuginfo *info, Dwarf_Die *die)
{
	return make_type((struct handle){ *die, .info = info });
}

static struct type inner(const struct type *type)
{
	struct handle handle = handle_of(type);
	u64 length;

	strip_typedefs(&handle.die);
	if (type->kind == TYPE_ARRAY && array_length(&handle.die, ++handle.dimension, &length))
		return make_type(handle);
	return die__type(handle.info, &handle.die);
}

static bool take_definition(Dwarf_Die *die, void *context)
{
	Dwarf_Die *declaration = context;
	int tag = dwarf_tag(die);

	if ((tag != DW_TAG_structure_type && tag != DW_TAG_class_type &&
	     tag != DW_TAG_union_type) ||
	    dwarf_hasattr(die, DW_AT_declaration) ||
	    !streq(dwarf_diename(die) ?: "", dwarf_diename(declaration)))
		return false;
	*declaration = *die;
	return true;
}

static bool place_member(Dwarf_Die *die, struct member *member)
{
	u64 bytes = 0, bit_size = 0, from_top, storage = member->type.size;
	Dwarf_Attribute attribute;
	Dwarf_Op *ops;
	size_t count;

	if (dwarf_attr(die, DW_AT_data_member_location, &attribute) &&
	    dwarf_formudata(&attribute, &bytes)) {
		/* Anything longer finds a virtual base class, which takes a look at the object. */
		if (dwarf_getlocation(&attribute, &ops, &count) || count != 1 ||
		    ops->atom != DW_OP_plus_uconst)
			return false;
		bytes = ops->number;
	}
	die__number(die, DW_AT_bit_size, &bit_size);
	die__number(die, DW_AT_byte_size, &storage);
	member->bit_size = bit_size;
	/* Before DWARF 4 a bit field is counted from its word's top, in either byte order. */
	if (!die__number(die, DW_AT_data_bit_offset, &member->bit_offset))
		member->bit_offset = bytes * 8 + (die__number(die, DW_AT_bit_offset, &from_top) ?
							  storage * 8 - from_top - bit_size :
							  0);
	return true;
}

static struct handle definition_of(const struct type *type)
{
	struct handle handle = handle_of(type);

	strip_typedefs(&handle.die);
	if (dwarf_hasattr(&handle.die, DW_AT_declaration) && dwarf_diename(&handle.die))
		debuginfo__search(handle.info, take_definition, &handle.die);
	return handle;
}

/* The budget ends the search in a damaged file, whose classes may inherit in a circle. */
static bool inherits_virtually(const struct type *type, int *budget)
{
	struct handle handle = definition_of(type);

	die__for_each_child(child, &handle.die) {
		if (dwarf_tag(&child) != DW_TAG_inheritance)
			continue;

		struct type base = die__type(handle.info, &child);

		if (--*budget < 0 || dwarf_hasattr(&child, DW_AT_virtuality) ||
		    (base.kind == TYPE_STRUCT && inherits_virtually(&base, budget)))
			return true;
	}
	return false;
}

static bool has_virtual_base(const struct type *type)
{
	return inherits_virtually(type, &(int){ MAX_BASES });
}

static void members(const struct type *type, member_vec *out)
{
	struct handle handle = definition_of(type);

	die__for_each_child(child, &handle.die) {
		int tag = dwarf_tag(&child);

		if ((tag != DW_TAG_member && tag != DW_TAG_inheritance) ||
		    dwarf_hasattr(&child, DW_AT_declaration))
			continue;

		struct member member = { dwarf_diename(&child),
					 .type = die__type(handle.info, &child) };

		if (place_member(&child, &member))
			vec__push(out, member);
	}
}

/* Whether @method is a destructor, or a copy or move constructor, that the program wrote. */
static bool is_user_copy_or_destructor(Dwarf_Die *class, Dwarf_Die *method)
{
	const char *name = dwarf_diename(method) ?: "", *class_name = dwarf_diename(class) ?: "";
	size_t length = strcspn(class_name, "<");
	u64 defaulted = DW_DEFAULTED_no;
	Dwarf_Die type;

	die__number(method, DW_AT_defaulted, &defaulted);
	if (defaulted == DW_DEFAULTED_in_class || die__flag(method, DW_AT_artificial))
		return false;
	if (strlen(name) != length || strncmp(name, class_name, length) != 0)
		return *name == '~';
	die__for_each_child(parameter, method)
		if (dwarf_tag(&parameter) == DW_TAG_formal_parameter &&
		    !die__flag(&parameter, DW_AT_artificial))
			return die__reference(&parameter, DW_AT_type, &type) &&
			       strip_typedefs(&type) &&
			       (dwarf_tag(&type) == DW_TAG_reference_type ||
				dwarf_tag(&type) == DW_TAG_rvalue_reference_type) &&
			       die__reference(&type, DW_AT_type, &type) && strip_typedefs(&type) &&
			       type.addr == class->addr;
	return false;
}

/* C++ passes such an object by its address. clang says so, and gcc leaves it to be worked out. */
static bool is_passed_by_reference(Dwarf_Die *class)
{
	u64 convention;

	if (die__number(class, DW_AT_calling_convention, &convention))
		return convention == DW_CC_pass_by_reference;
	die__for_each_child(child, class)
		if (dwarf_hasattr(&child, DW_AT_virtuality) ||
		    (dwarf_tag(&child) == DW_TAG_subprogram &&
		     is_user_copy_or_destructor(class, &child)))
			return true;
	return false;
}

static size_t count_parameters(Dwarf_Die *method)
{
	size_t count = 0;

	die__for_each_child(child, method)
		count += dwarf_tag(&child) == DW_TAG_formal_parameter &&
			 !die__flag(&child, DW_AT_artificial);
	return count;
}

/*
 * A deleted constructor counts only if no other can copy or move the object, and one with further
 * parameters only if they have defaults. gcc tells neither.
 */
static bool is_surely_by_reference(Dwarf_Die *class)
{
	if (dwarf_hasattr(class, DW_AT_calling_convention))
		return true;
	die__for_each_child(child, class)
		if (dwarf_hasattr(&child, DW_AT_virtuality) ||
		    (dwarf_tag(&child) == DW_TAG_subprogram && !die__flag(&child, DW_AT_deleted) &&
		     count_parameters(&child) <= 1 && is_user_copy_or_destructor(class, &child)))
			return true;
	return false;
}

static enum passing passing_of(const struct type *type, int *budget)
{
	AUTO_VEC member_vec parts = {};
	struct handle handle = handle_of(type);
	enum passing passing = PASSED_BY_VALUE;

	if (--*budget < 0 || !strip_typedefs(&handle.die) ||
	    dwarf_hasattr(&handle.die, DW_AT_GNU_vector))
		return PASSING_UNKNOWN;
	if (type->kind == TYPE_ARRAY) {
		struct type element = inner(type);

		return passing_of(&element, budget);
	}
	if (type->kind != TYPE_STRUCT)
		return PASSED_BY_VALUE;
	if (type->is_incomplete)
		return PASSING_UNKNOWN;
	if (is_passed_by_reference(&handle.die))
		passing =
			is_surely_by_reference(&handle.die) ? PASSED_BY_REFERENCE : PASSING_UNKNOWN;
	members(type, &parts);
	vec__for_each(part, &parts)
		passing = max(passing, passing_of(&part->type, budget));
	return passing;
}

enum passing type__passing(const struct type *type)
{
	return passing_of(type, &(int){ MAX_PARTS });
}

static bool is_packed(const struct type *type, bool by_member, int *budget)
{
	AUTO_VEC member_vec parts = {};
	struct handle handle = handle_of(type);
	size_t count = 0;

	if (type->kind == TYPE_FLOAT || --*budget < 0)
		return false;
	if (type->kind == TYPE_ARRAY) {
		struct type element = inner(type);

		return (!by_member || type->count == 1) && is_packed(&element, by_member, budget);
	}
	if (type->kind != TYPE_STRUCT)
		return true;
	if (!strip_typedefs(&handle.die) || is_passed_by_reference(&handle.die))
		return false;
	members(type, &parts);
	vec__for_each(part, &parts) {
		count += part->type.size > 0;
		if (!is_packed(&part->type, by_member, budget))
			return false;
	}
	return !by_member || count == 1;
}

bool type__is_packed_in_register(const struct type *type, bool by_member)
{
	return is_packed(type, by_member, &(int){ MAX_PARTS });
}

static void add_name(Dwarf_Die *die, bool is_c, int depth, struct buf *out)
{
	static const struct {
		int tag;
		const char *prefix, *suffix;
	} modifiers[] = {
		{ DW_TAG_pointer_type, "", "*" },
		{ DW_TAG_reference_type, "", "&" },
		{ DW_TAG_rvalue_reference_type, "", "&&" },
		{ DW_TAG_array_type, "", "[]" },
		{ DW_TAG_const_type, "const ", "" },
		{ DW_TAG_volatile_type, "volatile ", "" },
		{ DW_TAG_restrict_type, "", "" },
		{ DW_TAG_atomic_type, "_Atomic ", "" },
		{ DW_TAG_subroutine_type, "", "()" },
	};
	const char *name = die ? dwarf_diename(die) : "void";
	int tag = die ? dwarf_tag(die) : 0;
	Dwarf_Die next;

	for (size_t i = 0; !name && depth < MAX_LINKS && i < ARRAY_SIZE(modifiers); i++) {
		if (modifiers[i].tag != tag)
			continue;
		buf__puts(out, modifiers[i].prefix);
		add_name(die__reference(die, DW_AT_type, &next) ? &next : NULL, is_c, depth + 1,
			 out);
		buf__puts(out, modifiers[i].suffix);
		return;
	}
	if (is_c || !name)
		buf__puts(out, tag == DW_TAG_structure_type   ? "struct " :
			       tag == DW_TAG_union_type	      ? "union " :
			       tag == DW_TAG_enumeration_type ? "enum " :
								"");
	buf__puts(out, name ?: "{...}");
}

static void name(const struct type *type, struct buf *out)
{
	struct handle handle = handle_of(type);
	Dwarf_Die unit;

	if (handle.die.addr)
		add_name(&handle.die,
			 !unit__has_nested_functions(dwarf_diecu(&handle.die, &unit, NULL, NULL)),
			 0, out);
	else
		buf__puts(out, "void");
}

static const char *own_name(const struct type *type)
{
	struct handle handle = handle_of(type);

	return (strip_typedefs(&handle.die) ? dwarf_diename(&handle.die) : NULL) ?: "";
}

static const char *namespace_name(const struct type *type)
{
	struct handle handle = handle_of(type);
	AUTO_FREE Dwarf_Die *scopes = NULL;

	if (!strip_typedefs(&handle.die))
		return "";
	die__reference(&handle.die, DW_AT_specification, &handle.die);
	if (dwarf_getscopes_die(&handle.die, &scopes) < 2 ||
	    dwarf_tag(&scopes[1]) != DW_TAG_namespace)
		return "";
	return dwarf_diename(&scopes[1]) ?: "";
}

static void enumerators(const struct type *type, enumerator_vec *out)
{
	struct handle handle = handle_of(type);

	if (strip_typedefs(&handle.die))
		enumerators__read(handle.info, &handle.die, out);
}

static const struct type_reader reader = { inner,	    members,  name,
					   enumerators,	    own_name, namespace_name,
					   has_virtual_base };
