/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * A bounds-checked reader of bytes that it does not own. A read past the end gives zeroes and sets
 * ->overrun, which stays set, so a parser reads all its fields and checks once.
 */
#pragma once

#include "base/common.h"

struct cursor {
	const u8 *next;
	size_t left;
	bool overrun;
	bool swap; /* numbers are in the other byte order */
};

static inline struct cursor cursor__of(const void *bytes, size_t size)
{
	return (struct cursor){ .next = bytes, .left = size };
}

/* Steps over @size bytes and returns them, or NULL. They need not be aligned. */
static inline const void *cursor__bytes(struct cursor *cursor, u64 size)
{
	const u8 *bytes = cursor->next;

	if (unlikely(size > cursor->left)) {
		cursor->overrun = true;
		cursor->left = 0;
		return NULL;
	}
	if (size) {
		cursor->next += size;
		cursor->left -= size;
	}
	return bytes;
}

/* For a long pass. The CPU's own prefetcher stops at the end of each page. */
static inline void cursor__prefetch(const struct cursor *cursor)
{
	if (cursor->left > 1024 + 128) {
		prefetch(cursor->next + 1024);
		prefetch(cursor->next + 1024 + 64);
		prefetch(cursor->next + 1024 + 128);
	}
}

static inline void cursor__copy(struct cursor *cursor, void *to, size_t size)
{
	const void *bytes = cursor__bytes(cursor, size);

	if (bytes)
		memcpy(to, bytes, size);
	else
		memset(to, 0, size);
}

static inline u8 cursor__u8(struct cursor *cursor)
{
	u8 value;

	cursor__copy(cursor, &value, sizeof(value));
	return value;
}

#define DEFINE_CURSOR_READER(bits)                                                    \
	static inline u##bits cursor__u##bits(struct cursor *cursor)                  \
	{                                                                             \
		u##bits value;                                                        \
                                                                                      \
		cursor__copy(cursor, &value, sizeof(value));                          \
		return unlikely(cursor->swap) ? __builtin_bswap##bits(value) : value; \
	}

DEFINE_CURSOR_READER(16)
DEFINE_CURSOR_READER(32)
DEFINE_CURSOR_READER(64)

/* The number that starts @offset bytes ahead, or 0 if it is not all there. */
static inline u64 cursor__u64_at(const struct cursor *cursor, u64 offset)
{
	if (unlikely(cursor->left < sizeof(u64) || offset > cursor->left - sizeof(u64)))
		return 0;
	return cursor__u64(
		&(struct cursor){ cursor->next + offset, sizeof(u64), .swap = cursor->swap });
}

/* Steps over @size bytes and returns a cursor on just those. */
static inline struct cursor cursor__take(struct cursor *cursor, u64 size)
{
	const void *bytes = cursor__bytes(cursor, size);

	return (struct cursor){ bytes, bytes ? size : 0, cursor->overrun, cursor->swap };
}

static inline struct cursor cursor__take_array(struct cursor *cursor, u64 count, u64 size)
{
	u64 total;

	return cursor__take(cursor,
			    __builtin_mul_overflow(count, size, &total) ? UINT64_MAX : total);
}

/* A cursor on @size bytes that start @offset bytes ahead. */
static inline struct cursor cursor__slice(struct cursor cursor, u64 offset, u64 size)
{
	cursor__bytes(&cursor, offset);
	return cursor__take(&cursor, size);
}

/* Steps over a string and returns it, or NULL if it does not end inside the cursor. */
static inline const char *cursor__string(struct cursor *cursor)
{
	const u8 *end = cursor->left ? memchr(cursor->next, 0, cursor->left) : NULL;

	return cursor__bytes(cursor, end ? (u64)(end - cursor->next) + 1 : UINT64_MAX);
}

/* The string at @offset in a table of strings, or NULL. */
static inline const char *cursor__string_at(struct cursor table, u64 offset)
{
	cursor__bytes(&table, offset);
	return cursor__string(&table);
}
