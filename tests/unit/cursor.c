// SPDX-License-Identifier: GPL-2.0-or-later
/* The cursor never reads past its end. */
#include "unit.h"

#include "base/cursor.h"

static const u8 bytes[] = { 1, 2, 3, 4, 5, 6, 7, 8, 9 };

TEST(numbers_are_read_unaligned_in_either_order)
{
	struct cursor native = cursor__of(bytes + 1, 8), swapped = native;
	u64 expected;

	memcpy(&expected, bytes + 1, 8);
	swapped.swap = true;
	assert_int_equal(cursor__u64(&native), expected);
	assert_int_equal(cursor__u64(&swapped), __builtin_bswap64(expected));
	assert_int_equal(native.left, 0);
	assert_false(native.overrun);
}

TEST(an_overrun_gives_zeroes_and_sticks)
{
	struct cursor cursor = cursor__of(bytes, 3);

	assert_int_equal(cursor__u32(&cursor), 0);
	assert_int_equal(cursor__u8(&cursor), 0);
	assert_true(cursor.overrun);
	assert_true(cursor__take(&cursor, 0).overrun);
}

TEST(a_part_is_bounded_and_keeps_the_byte_order)
{
	struct cursor whole = { .next = bytes, .left = sizeof(bytes), .swap = true };
	struct cursor part = cursor__take(&whole, 2);

	assert_true(part.swap);
	assert_int_equal(cursor__u32(&part), 0);
	assert_int_equal(cursor__u8(&whole), 3);
	assert_false(whole.overrun);
}

TEST(huge_sizes_do_not_wrap)
{
	struct cursor cursor = cursor__of(bytes, sizeof(bytes));

	assert_false(cursor__slice(cursor, 9, 0).overrun);
	assert_true(cursor__slice(cursor, 10, 0).overrun);
	assert_true(cursor__slice(cursor, UINT64_MAX, 2).overrun);
	assert_true(cursor__slice(cursor, 2, UINT64_MAX).overrun);
	assert_true(cursor__take_array(&cursor, (1ULL << 61) + 1, 8).overrun);
}

TEST(a_string_must_end_inside)
{
	struct cursor table = cursor__of("ab\0\0cd", 6);

	assert_string_equal(cursor__string_at(table, 1), "b");
	assert_null(cursor__string_at(table, 7));
	assert_string_equal(cursor__string(&table), "ab");
	assert_string_equal(cursor__string(&table), "");
	assert_null(cursor__string(&table));
	assert_true(table.overrun);
}

RUN_TESTS(T(numbers_are_read_unaligned_in_either_order), T(an_overrun_gives_zeroes_and_sticks),
	  T(a_part_is_bounded_and_keeps_the_byte_order), T(huge_sizes_do_not_wrap),
	  T(a_string_must_end_inside))
