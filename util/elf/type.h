/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * A type of the traced program, whether DWARF or BTF describes it. It is a plain value that holds
 * while its source is open. Typedefs and qualifiers are looked through, except in its name.
 */
#pragma once

#include "base/buf.h"
#include "base/vec.h"

enum type_kind {
	TYPE_VOID,
	TYPE_INTEGER,
	TYPE_FLOAT,
	TYPE_POINTER,
	TYPE_REFERENCE,
	TYPE_ARRAY,
	TYPE_STRUCT, /* or a union or a class */
	TYPE_OTHER,
};

struct type {
	enum type_kind kind;
	u64 size;
	u64 count;    /* of an array; 0 if it is not known */
	u32 bit_size; /* of an integer that does not fill its bytes; else 0 */
	bool is_signed;
	bool is_incomplete;    /* a struct that is only declared here, so its size is 0 */
	bool is_special_float; /* complex or decimal */
	const struct type_reader *reader;
	u64 handle[6]; /* the reader's */
};

struct member {
	const char *name; /* NULL for an anonymous one or a base class */
	struct type type;
	u64 bit_offset;
	u32 bit_size; /* 0 unless it is a bit field */
};

typedef VEC(struct member) member_vec;

struct enumerator {
	const char *name;
	u64 value; /* of which only as many bytes count as the type has */
};

typedef VEC(struct enumerator) enumerator_vec;

/* How C++ hands an object over, whatever its size. A struct is as the greatest of its members. */
enum passing {
	PASSED_BY_VALUE,
	PASSING_UNKNOWN,
	PASSED_BY_REFERENCE,
};

/* The keyword before a type's name. */
enum type_keyword {
	KEYWORD_NONE,
	KEYWORD_STRUCT, /* or class */
	KEYWORD_UNION,
	KEYWORD_ENUM,
};

/* The most base classes that are searched in one class. */
#define MAX_BASES 1024

struct type_reader {
	/* What it points to, or is an array of. */
	struct type (*inner)(const struct type *type);
	void (*members)(const struct type *type, member_vec *members);
	void (*name)(const struct type *type, struct buf *out);
	/* Of an integer. It has none unless it is an enum. */
	void (*enumerators)(const struct type *type, enumerator_vec *enumerators);
	/* The name behind all typedefs, and that of the namespace around it; "" for none. */
	const char *(*own_name)(const struct type *type);
	const char *(*namespace_name)(const struct type *type);
	/* Such a base is not among the members. NULL where there is no C++. */
	bool (*has_virtual_base)(const struct type *type);
};

struct variable {
	const char *name;
	struct type type;
	bool is_parameter, is_global;
	bool is_artificial; /* the compiler declared it, as it does "this" */
	u64 handle[4];	    /* its source's */
};

typedef VEC(struct variable) variable_vec;

static inline bool type__is_pointer(const struct type *type)
{
	return type->kind == TYPE_POINTER || type->kind == TYPE_REFERENCE;
}
