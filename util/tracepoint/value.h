/* SPDX-License-Identifier: GPL-2.0-or-later */
/* What the expressions of a print format compute with. A value owns nothing. */
#pragma once

#include "base/buf.h"
#include "base/cursor.h"
#include "base/hashmap.h"

/*
 * A number, extended to 64 bits as its type demands, or a pointer to bytes that we have. What
 * only the kernel could work out is not known, and neither is anything that is computed from it.
 */
struct value {
	u64 number;	 /* with ->bytes, the offset into them */
	const u8 *bytes; /* an array in the record, a literal or a helper's text */
	u32 size;
	bool is_known;
};

#define UNKNOWN_VALUE ((struct value){})

static inline struct value value__of(u64 number)
{
	return (struct value){ number, .is_known = true };
}

static inline struct value value__pointing_at(const void *bytes, size_t size)
{
	return (struct value){ 0, bytes, size, .is_known = bytes != NULL };
}

static inline bool value__is_number(struct value value)
{
	return value.is_known && !value.bytes;
}

struct kernel_symbol {
	const char *name;   /* NULL if there is none */
	const char *module; /* in brackets; NULL for the kernel proper */
	u64 offset, size;
};

typedef struct kernel_symbol kernel_resolver(void *context, u64 address);

#define BIG_ENDIAN_HOST (__BYTE_ORDER__ == __ORDER_BIG_ENDIAN__)
#define MAX_LOCALS 64
#define MAX_TEXT_SIZE (256 << 10)

/*
 * The state of printing records, for one thread. It starts zeroed, and owns its buffers and its
 * table.
 */
struct evaluator {
	struct cursor raw; /* the PERF_SAMPLE_RAW data that is being printed */
	u32 long_size;
	kernel_resolver *resolver; /* may be NULL */
	void *context;
	struct hashmap strings; /* from printk_formats, by address */
	struct value locals[MAX_LOCALS];
	struct buf scratch; /* the text that a helper is making */
	struct buf texts;   /* those that are made; it never grows, so values can point into it */
};

/* The bytes from where a pointer points. The cursor is overrun unless we have them. */
static inline struct cursor evaluator__bytes(const struct evaluator *evaluator,
					     struct value pointer)
{
	struct cursor bytes = { pointer.bytes, pointer.size, !pointer.bytes, evaluator->raw.swap };

	cursor__bytes(&bytes, pointer.number);
	return bytes;
}

/* Likewise, but it also knows the kernel's constant texts. */
static inline struct cursor evaluator__text(const struct evaluator *evaluator, struct value pointer)
{
	const char *text = value__is_number(pointer) ?
				   hashmap__get_pointer(&evaluator->strings, pointer.number) :
				   NULL;

	return text ? cursor__of(text, strlen(text)) : evaluator__bytes(evaluator, pointer);
}

static inline struct kernel_symbol evaluator__symbol(const struct evaluator *evaluator, u64 address)
{
	return evaluator->resolver ? evaluator->resolver(evaluator->context, address) :
				     (struct kernel_symbol){};
}

static inline void evaluator__free(struct evaluator *evaluator)
{
	hashmap__free(&evaluator->strings);
	buf__free(&evaluator->scratch);
	buf__free(&evaluator->texts);
}
