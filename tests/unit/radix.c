// SPDX-License-Identifier: GPL-2.0-or-later
/* Both radix sorts, on keys with any of their bits varying. */
#include "unit.h"

#include "base/radix.h"

static const size_t sizes[] = { 0, 1, 2, 32, 33, 63, 64, 4096, 4097, 20000 };

static u64 random_word(u64 *seed)
{
	return (u64)next_random(seed) << 33 ^ next_random(seed);
}

TEST(items_ascend_and_equal_ones_keep_their_order)
{
	for (u64 seed = 1, round = 0; round < 8 * ARRAY_SIZE(sizes); round++) {
		u64 mask = random_word(&seed) & random_word(&seed) << round % 61, sum = 0;
		AUTO_VEC radix_item_vec items = {};

		for (size_t i = 0; i < sizes[round % ARRAY_SIZE(sizes)]; i++)
			sum += vec__push(&items, { random_word(&seed) & mask, i })->key;
		radix__sort(&items);
		vec__for_each(item, &items) {
			sum -= item->key;
			assert_true(item == items.items || item[-1].key < item->key ||
				    (item[-1].key == item->key && item[-1].index < item->index));
		}
		assert_int_equal(sum, 0);
	}
}

TEST(words_ascend_by_their_upper_half_alone)
{
	for (u64 seed = 2, round = 0; round < 8 * ARRAY_SIZE(sizes); round++) {
		u64 mask = (u64)(UINT32_MAX >> round % 31) << 32, sum = 0;
		AUTO_VEC u64_vec words = {};

		for (size_t i = 0; i < sizes[round % ARRAY_SIZE(sizes)]; i++)
			sum += *vec__push(&words, (random_word(&seed) & mask) | i);
		radix__sort_by_upper_half(&words);
		vec__for_each(word, &words) {
			sum -= *word;
			assert_true(word == words.items || word[-1] < *word);
		}
		assert_int_equal(sum, 0);
	}
}

RUN_TESTS(T(items_ascend_and_equal_ones_keep_their_order),
	  T(words_ascend_by_their_upper_half_alone))
