/* SPDX-License-Identifier: GPL-2.0-or-later */
/* DWARF's numbers of variable length. */
#pragma once

#include "base/cursor.h"

static inline u64 cursor__uleb(struct cursor *cursor)
{
	u64 value = 0;

	for (unsigned int shift = 0;; shift += 7) {
		u8 byte = cursor__u8(cursor);

		value |= shift < 64 ? (u64)(byte & 0x7f) << shift : 0;
		if (!(byte & 0x80))
			return value;
	}
}

static inline s64 cursor__sleb(struct cursor *cursor)
{
	size_t before = cursor->left;
	u64 value = cursor__uleb(cursor), bits = 7 * (before - cursor->left);
	u64 sign = bits && bits < 64 ? 1ULL << (bits - 1) : 0;

	return (value ^ sign) - sign;
}
