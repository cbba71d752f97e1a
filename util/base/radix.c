// SPDX-License-Identifier: GPL-2.0-or-later
#include "base/radix.h"

#define WIDEST_DIGIT 11
#define FEW_WORDS 32
#define MIN_RADIX_ITEMS 64
#define FEW_ITEMS 4096 /* for these, wide digits cost more than they save */

static void insertion_sort(radix_item_vec *items)
{
	for (size_t i = 1, at; i < items->len; i++) {
		struct radix_item item = items->items[i];

		for (at = i; at && items->items[at - 1].key > item.key; at--)
			items->items[at] = items->items[at - 1];
		items->items[at] = item;
	}
}

/* One stable pass, on @width bits of the key from @shift up. */
static void distribute(const struct radix_item *from, struct radix_item *to, size_t count,
		       int shift, int width)
{
	size_t starts[(1 << WIDEST_DIGIT) + 1], mask = (1 << width) - 1;

	memset(starts, 0, (mask + 2) * sizeof(*starts));
	for (size_t i = 0; i < count; i++)
		starts[(from[i].key >> shift & mask) + 1]++;
	for (size_t i = 1; i <= mask; i++)
		starts[i] += starts[i - 1];
	for (size_t i = 0; i < count; i++)
		to[starts[from[i].key >> shift & mask]++] = from[i];
}

void radix__sort(radix_item_vec *items)
{
	int width = items->len <= FEW_ITEMS ? 8 : WIDEST_DIGIT;
	bool is_sorted = true;
	u64 varying = 0;

	if (items->len < MIN_RADIX_ITEMS) {
		insertion_sort(items);
		return;
	}
	for (size_t i = 1; i < items->len; i++) {
		varying |= items->items[i - 1].key ^ items->items[i].key;
		is_sorted &= items->items[i - 1].key <= items->items[i].key;
	}
	if (is_sorted)
		return;

	AUTO_FREE struct radix_item *spare = xreallocarray(NULL, items->len, sizeof(*spare));

	items->capacity = items->len;
	while (varying) {
		struct radix_item *from = items->items;
		int shift = __builtin_ctzll(varying);

		distribute(from, spare, items->len, shift, width);
		varying &= ~(((1ULL << width) - 1) << shift);
		items->items = spare;
		spare = from;
	}
}

static void insertion_sort_words(u64 *words, size_t count)
{
	for (size_t done = 1; done < count; done++) {
		u64 word = words[done];
		size_t at = done;

		for (; at && words[at - 1] >> 32 > word >> 32; at--)
			words[at] = words[at - 1];
		words[at] = word;
	}
}

static void distribute_words(const u64 *from, u64 *to, size_t count, int shift, int width)
{
	size_t starts[(1 << WIDEST_DIGIT) + 1], mask = (1 << width) - 1;

	memset(starts, 0, (mask + 2) * sizeof(*starts));
	for (size_t i = 0; i < count; i++)
		starts[(from[i] >> shift & mask) + 1]++;
	for (size_t i = 1; i <= mask; i++)
		starts[i] += starts[i - 1];
	for (size_t i = 0; i < count; i++)
		to[starts[from[i] >> shift & mask]++] = from[i];
}

void radix__sort_by_upper_half(u64_vec *words)
{
	u32 varying = 0;

	if (words->len <= FEW_WORDS) {
		insertion_sort_words(words->items, words->len);
		return;
	}
	for (size_t i = 1; i < words->len; i++)
		varying |= (words->items[i - 1] ^ words->items[i]) >> 32;
	if (!varying)
		return;

	AUTO_FREE u64 *spare = xreallocarray(NULL, words->len, sizeof(*spare));
	int bits = 32 - __builtin_clz(varying), passes = (bits + WIDEST_DIGIT - 1) / WIDEST_DIGIT;
	int width = (bits + passes - 1) / passes;

	words->capacity = words->len;
	for (int shift = 32; shift < 32 + bits; shift += width) {
		u64 *from = words->items;

		distribute_words(from, spare, words->len, shift, width);
		words->items = spare;
		spare = from;
	}
}
