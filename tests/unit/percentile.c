// SPDX-License-Identifier: GPL-2.0-or-later
/* Percentiles, against a sorted array. */
#include "unit.h"

#include "base/percentile.h"

static int ascending(const void *a, const void *b)
{
	return compare(*(const u64 *)a, *(const u64 *)b);
}

TEST(percentiles_are_those_of_the_sorted_values)
{
	static const unsigned int percents[] = { 0, 1, 50, 50, 99, 100 };
	u64 seed = 1, found[ARRAY_SIZE(percents)];

	for (size_t count = 1; count < 300; count++) {
		AUTO_VEC u64_vec values = {};
		u64 distinct = count % 3 ? UINT32_MAX : 4;

		/* Some have many equal values, and the largest that there is. */
		while (values.len < count)
			vec__push(&values, UINT64_MAX - next_random(&seed) % distinct);
		percentiles(&values, percents, found, ARRAY_SIZE(percents));
		vec__sort(&values, ascending);
		for (size_t i = 0; i < ARRAY_SIZE(percents); i++) {
			size_t rank = 0;

			while ((rank + 1) * 100 < count * percents[i])
				rank++;
			assert_int_equal(found[i], values.items[rank]);
		}
	}
}

TEST(no_values_give_zero)
{
	u64 found = 1;

	percentiles(&(u64_vec){}, (unsigned int[]){ 50 }, &found, 1);
	assert_int_equal(found, 0);
}

RUN_TESTS(T(percentiles_are_those_of_the_sorted_values), T(no_values_give_zero))
