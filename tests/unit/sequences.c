// SPDX-License-Identifier: GPL-2.0-or-later
/* Sorting the stacks of the exports, in jobs of pool__for_each(). */
#include "unit.h"

#include "export/sequences.h"

/* Long starts in common, many that are equal, and the highest number only at the end. */
static void fill(const void *highest, const struct sequence *sequence)
{
	u64 seed = sequence->index % 20000 + 1;

	for (u32 i = 0; i + 1 < sequence->length; i++)
		sequence->numbers[i] = i < 7 ? 0 : next_random(&seed) % *(const u32 *)highest;
	sequence->numbers[sequence->length - 1] = *(const u32 *)highest;
}

static void check_order(u32 count, u32 highest)
{
	AUTO_VEC sequence_vec all = {};
	AUTO_ARENA struct arena arena = {};
	u64 indexes = 0;

	for (u32 i = 0; i < count; i++)
		vec__push(&all, { .length = 1 + i % 80, .index = i });
	sequences__fill(&all, &arena, fill, &highest);
	sequences__sort(&all, highest);
	for (u32 i = 0; i < count; i++) {
		const struct sequence *next = &all.items[i];
		u32 shared = i ? sequence__shared(next - 1, next) : 0;

		indexes += (u64)next->index * next->index - (u64)i * i;
		if (i && shared < next->length)
			assert_true(next[-1].numbers[shared] < next->numbers[shared]);
		else if (i)
			assert_true(next[-1].index < next->index);
	}
	assert_int_equal(indexes, 0);
}

TEST(sequences_come_in_order_and_equal_ones_keep_theirs)
{
	const u32 counts[] = { 0, 1, 63, 30000 }, highest[] = { 1, 2, 4096, UINT32_MAX };

	for (size_t i = 0; i < ARRAY_SIZE(counts); i++)
		for (size_t j = 0; j < ARRAY_SIZE(highest); j++)
			check_order(counts[i], highest[j]);
}

RUN_TESTS(T(sequences_come_in_order_and_equal_ones_keep_theirs))
