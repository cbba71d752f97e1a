// SPDX-License-Identifier: GPL-2.0-or-later
/* Reading text that people type: numbers, lines, lists, filters and near misses. */
#include "unit.h"

#include "base/pattern.h"
#include "base/suggest.h"
#include "base/text.h"
#include "sys/cpus.h"

TEST(numbers_are_whole_and_fit)
{
	const char *bad[] = {
		"", "-1", "+1", " 1", "1 ", "1k", "0x", "1.5", "18446744073709551616"
	};
	u64 value;

	assert_true(text__to_u64("010", &value) && value == 10);
	assert_true(text__to_u64("0xfF", &value) && value == 255);
	assert_true(text__to_u64("18446744073709551615", &value) && value == UINT64_MAX);
	for (size_t i = 0; i < ARRAY_SIZE(bad); i++)
		assert_false(text__to_u64(bad[i], &value));
}

TEST(sizes_take_units)
{
	const char *bad[] = { "K", "1X", "1BB", "1Kx", "16777216T" };
	u64 bytes;

	assert_true(text__to_size("12", &bytes) && bytes == 12);
	assert_true(text__to_size("4k", &bytes) && bytes == 4096);
	assert_true(text__to_size("3 GiB", &bytes) && bytes == 3ULL << 30);
	for (size_t i = 0; i < ARRAY_SIZE(bad); i++)
		assert_false(text__to_size(bad[i], &bytes));
}

TEST(lines_lose_marks_returns_and_blanks)
{
	char text[] = "\xef\xbb\xbfone\r\n\n \t\n two words ", *rest = text;

	assert_string_equal(text__next_line(&rest), "one");
	assert_string_equal(text__next_line(&rest), "two words");
	assert_null(text__next_line(&rest));
}

TEST(lists_drop_empty_items)
{
	AUTO_ARENA struct arena arena = {};
	AUTO_VEC string_vec items = {};

	text__split_list(&arena, ",a, b c ,,", &items);
	assert_int_equal(items.len, 2);
	assert_string_equal(items.items[1], "b c");
}

TEST(cpu_lists_are_sorted_sets)
{
	const char *bad[] = { "", "1,", "3-1", "-1", "1-", "1-2-3", "x" };
	const int expected[] = { 0, 1, 2, 8 };
	AUTO_VEC int_vec cpus = {};

	assert_ok(cpus__parse("8,0-2,1", &cpus));
	assert_int_equal(cpus.len, ARRAY_SIZE(expected));
	assert_memory_equal(cpus.items, expected, sizeof(expected));
	for (size_t i = 0; i < ARRAY_SIZE(bad); i++)
		assert_error(cpus__parse(bad[i], &cpus), "not a list of CPUs");
	assert_error(cpus__parse("0-4294967296", &cpus), "4294967296");
}

TEST(filters_bind_not_then_and_then_or)
{
	assert_true(pattern__matches("a* | b* & *z", "ax", NULL));
	assert_false(pattern__matches("(a* | b*) & *z", "ax", NULL));
	assert_false(pattern__matches("!a* & *x", "by", NULL));
	assert_true(pattern__matches("!(a* & *x)", "by", NULL));
	assert_true(pattern__matches("[!a]?", "by", NULL));
	assert_true(pattern__matches("group:*", "event", "group:event"));
}

TEST(malformed_filters_are_refused)
{
	const char *bad[] = { "", "!", "a &", "| a", "(a", "a)", "a b", "()" };
	char deep[100000] = {};

	assert_ok(pattern__check(" !( a|b ) & c "));
	for (size_t i = 0; i < ARRAY_SIZE(bad); i++)
		assert_error(pattern__check(bad[i]), "bad pattern");
	memset(deep, '(', sizeof(deep) - 1);
	assert_error(pattern__check(deep), "bad pattern");
}

static void assert_offer(const char *typed, const char *expected)
{
	const char *known[] = { "vfs_readv", "vfs_read", "vfs_write", "vfs_read", "dup2", "dup3" };
	struct suggestions near = { .typed = typed };

	for (size_t i = 0; i < ARRAY_SIZE(known); i++)
		suggestions__consider(&near, known[i]);

	AUTO_ERROR struct error *err = suggestions__offer(&near, "", error__new("no"));

	assert_string_equal(err->message, expected);
}

TEST(only_the_nearest_names_are_offered)
{
	assert_offer("vfs_raed", "no; did you mean 'vfs_read'?");
	assert_offer("dup4", "no; did you mean 'dup2' or 'dup3'?");
	assert_offer("write", "no; did you mean 'vfs_write'?");
	assert_offer("schedule", "no");
}

RUN_TESTS(T(numbers_are_whole_and_fit), T(sizes_take_units), T(lines_lose_marks_returns_and_blanks),
	  T(lists_drop_empty_items), T(cpu_lists_are_sorted_sets),
	  T(filters_bind_not_then_and_then_or), T(malformed_filters_are_refused),
	  T(only_the_nearest_names_are_offered))
