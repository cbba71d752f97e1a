// SPDX-License-Identifier: GPL-2.0-or-later
/* The streaming JSON writer. */
#include "unit.h"

#include <math.h>

#include "output/json.h"

static void write_nested(struct json *json)
{
	json__begin_object(json, NULL);
	json__begin_array(json, "a");
	json__begin_array(json, NULL);
	json__end_array(json);
	json__begin_object(json, NULL);
	json__end_object(json);
	json__bool(json, NULL, true);
	json__end_array(json);
	json__null(json, "b");
	json__end_object(json);
}

TEST(commas_separate_siblings_and_newlines_separate_documents)
{
	AUTO_BUF struct buf out = {};
	struct json json = { .out = &out };

	write_nested(&json);
	json__bool(&json, NULL, false);
	json.spaced = true;
	write_nested(&json);
	assert_string_equal(buf__string(&out), "{\"a\":[[],{},true],\"b\":null}\n"
					       "false\n"
					       "{\"a\" : [[], {}, true], \"b\" : null}\n");
}

TEST(a_newline_follows_the_comma)
{
	AUTO_BUF struct buf out = {};
	struct json json = { .out = &out, .spaced = true };

	json__begin_array(&json, NULL);
	for (int i = 0; i < 2; i++) {
		json__newline(&json);
		json__s64(&json, NULL, i);
	}
	json__newline(&json);
	json__end_array(&json);
	assert_string_equal(buf__string(&out), "[\n0,\n1\n]\n");
}

TEST(the_buffer_may_be_flushed_between_calls)
{
	AUTO_BUF struct buf out = {};
	struct json json = { .out = &out };

	json__begin_array(&json, NULL);
	json__string(&json, NULL, "first");
	out.len = 0;
	json__string(&json, NULL, "second");
	json__end_array(&json);
	assert_string_equal(buf__string(&out), ",\"second\"]\n");
}

TEST(numbers_are_exact_and_always_valid)
{
	AUTO_BUF struct buf out = {};
	struct json json = { .out = &out };

	json__begin_array(&json, NULL);
	json__u64(&json, NULL, UINT64_MAX);
	json__s64(&json, NULL, INT64_MIN);
	json__hex(&json, NULL, 0);
	json__hex(&json, NULL, 0xffffffff81000000);
	json__seconds(&json, NULL, 12345678901000000007ULL);
	json__double(&json, NULL, -2.0 / 3, 2);
	json__double(&json, NULL, 1e6, 0);
	json__double(&json, NULL, NAN, 2);
	json__double(&json, NULL, -INFINITY, 2);
	json__end_array(&json);
	assert_string_equal(buf__string(&out),
			    "[18446744073709551615,-9223372036854775808,"
			    "\"0x0\",\"0xffffffff81000000\",12345678901.000000007,"
			    "-0.67,1000000,null,null]\n");
}

static void assert_quoted(const char *text, const char *quoted)
{
	AUTO_BUF struct buf out = {};
	AUTO_FREE char *expected = xasprintf("{%s:%s}\n", quoted, quoted);
	struct json json = { .out = &out };

	json__begin_object(&json, NULL);
	json__string(&json, text, text);
	json__end_object(&json);
	assert_string_equal(buf__string(&out), expected);
}

TEST(any_text_stays_one_string_as_key_and_as_value)
{
	assert_quoted("", "\"\"");
	assert_quoted("caf\xc3\xa9", "\"caf\xc3\xa9\"");
	assert_quoted("a\",\"b\\", "\"a\\\",\\\"b\\\\\"");
	assert_quoted("\n\x7f\xff\xc2\x85", "\"\\\\x0a\\\\x7f\\\\xff\\\\xc2\\\\x85\"");
}

TEST(a_missing_string_is_null)
{
	AUTO_BUF struct buf out = {};

	json__string(&(struct json){ .out = &out }, NULL, NULL);
	assert_string_equal(buf__string(&out), "null\n");
}

RUN_TESTS(T(commas_separate_siblings_and_newlines_separate_documents),
	  T(a_newline_follows_the_comma), T(the_buffer_may_be_flushed_between_calls),
	  T(numbers_are_exact_and_always_valid), T(any_text_stays_one_string_as_key_and_as_value),
	  T(a_missing_string_is_null))
