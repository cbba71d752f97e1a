// SPDX-License-Identifier: GPL-2.0-or-later
#include "base/percentile.h"

/* Finds the answer a byte at a time, keeping in front the values that share the bytes so far. */
u64 percentile(u64_vec *values, unsigned int percent)
{
	size_t count = values->len, rank = max((count * percent + 99) / 100, 1) - 1;
	u64 *items = values->items, bits = 0;

	for (size_t i = 0; i < count; i++)
		bits |= items[i];
	for (int shift = (63 - __builtin_clzll(bits | 1)) / 8 * 8; count && shift >= 0; shift -= 8) {
		size_t counts[256] = {}, byte = 0, kept = 0;

		for (size_t i = 0; i < count; i++)
			counts[(u8)(items[i] >> shift)]++;
		for (; rank >= counts[byte]; byte++)
			rank -= counts[byte];
		for (size_t i = 0; i < count; i++) {
			u64 value = items[i];

			if ((u8)(value >> shift) != byte)
				continue;
			items[i] = items[kept];
			items[kept++] = value;
		}
		count = kept;
	}
	return count ? items[0] : 0;
}
