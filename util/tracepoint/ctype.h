/* SPDX-License-Identifier: GPL-2.0-or-later */
/* C's types, as far as a tracepoint's format reveals them. A type's target lives in an arena. */
#pragma once

#include "base/arena.h"

enum ctype_kind {
	CTYPE_UNKNOWN, /* a struct, or a name that the format does not explain */
	CTYPE_VOID,
	CTYPE_BOOL,
	CTYPE_INTEGER,
	CTYPE_POINTER,
	CTYPE_ARRAY,
};

struct ctype {
	u8 kind;
	bool is_signed;
	bool is_plain_char; /* whose sign depends on the kernel's machine and version */
	u32 size;	    /* 0 if it is not known */
	const struct ctype *target;
};

#define CTYPE_INT ctype__integer(4, true)

static inline struct ctype ctype__integer(u32 size, bool is_signed)
{
	return (struct ctype){ CTYPE_INTEGER, is_signed, .size = size };
}

static inline bool ctype__is_integer(struct ctype type)
{
	return type.kind == CTYPE_INTEGER || type.kind == CTYPE_BOOL;
}

static inline bool ctype__is_scalar(struct ctype type)
{
	return ctype__is_integer(type) || type.kind == CTYPE_POINTER;
}

/* Keeps the low @size bytes, from 1 to 8, and extends them again. */
static inline u64 extend_integer(u64 number, u32 size, bool is_signed)
{
	u32 unused = 64 - 8 * size;

	return is_signed ? (u64)((s64)(number << unused) >> unused) : number << unused >> unused;
}

/* A pointer to @target or an array of it, of @size bytes. */
struct ctype ctype__derive(enum ctype_kind kind, struct ctype target, u32 size,
			   struct arena *arena);
/* Reads words and stars, such as "const unsigned long *" or "u16". */
struct ctype ctype__parse(const char *text, u32 long_size, struct arena *arena);
/* Whether the word is one of C's own for types, such as "const", "int" or "struct". */
bool ctype__is_keyword(const char *word);

/* The integer promotions and the usual arithmetic conversions. */
struct ctype ctype__promote(struct ctype type);
struct ctype ctype__common(struct ctype a, struct ctype b);
