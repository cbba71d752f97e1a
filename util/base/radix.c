// SPDX-License-Identifier: GPL-2.0-or-later
#include "base/radix.h"

/* One stable pass, on the byte of the key that @shift selects. */
static void distribute(const struct radix_item *from, struct radix_item *to, size_t count,
		       int shift)
{
	size_t starts[257] = {};

	for (size_t i = 0; i < count; i++)
		starts[(from[i].key >> shift & 255) + 1]++;
	for (size_t i = 1; i < ARRAY_SIZE(starts); i++)
		starts[i] += starts[i - 1];
	for (size_t i = 0; i < count; i++)
		to[starts[from[i].key >> shift & 255]++] = from[i];
}

void radix__sort(radix_item_vec *items)
{
	u64 varying = 0;

	for (size_t i = 1; i < items->len; i++)
		varying |= items->items[i - 1].key ^ items->items[i].key;
	if (!varying)
		return;

	AUTO_FREE struct radix_item *spare = xcalloc(items->len, sizeof(*spare));

	items->capacity = items->len;
	for (int shift = 0; shift < 64; shift += 8) {
		struct radix_item *from = items->items;

		if (!(varying >> shift & 255))
			continue;
		distribute(from, spare, items->len, shift);
		items->items = spare;
		spare = from;
	}
}
