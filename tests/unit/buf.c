// SPDX-License-Identifier: GPL-2.0-or-later
/* The output buffer and error messages. */
#include "unit.h"

#include <errno.h>

#include "base/buf.h"
#include "base/utf8.h"

TEST(numbers_print_as_printf_would)
{
	const s64 values[] = { 0, 9, 10, 15, 16, 99, 100, -1, 10203, 123456, INT64_MAX, INT64_MIN };
	AUTO_BUF struct buf fast = {}, slow = {};

	for (size_t i = 0; i < ARRAY_SIZE(values); i++) {
		for (int width = 0; width < 24; width++) {
			buf__decimal(&fast, values[i], width, ' ');
			buf__hex(&fast, values[i], width);
			buf__printf(&slow, "%*" PRId64 "%*" PRIx64, width, values[i], width,
				    (u64)values[i]);
		}
	}
	assert_string_equal(buf__string(&fast), buf__string(&slow));
}

TEST(printf_grows_the_buffer_at_every_length)
{
	for (int length = 1; length < 400; length++) {
		AUTO_BUF struct buf out = {};

		buf__printf(&out, "%*d", length, 7);
		assert_int_equal(strlen(buf__string(&out)), length);
		assert_int_equal(out.data[length - 1], '7');
	}
}

static void assert_escaped(const char *text, const char *expected)
{
	AUTO_BUF struct buf out = {};

	buf__text(&out, text);
	assert_string_equal(buf__string(&out), expected);
}

TEST(only_printable_utf8_reaches_the_terminal)
{
	assert_escaped("caf\xc3\xa9 \xf0\x9f\x94\xa5", "caf\xc3\xa9 \xf0\x9f\x94\xa5");
	assert_escaped("\x1b[2J\n\x7f", "\\x1b[2J\\x0a\\x7f");
	assert_escaped("\xc2\x9b", "\\xc2\\x9b");
	assert_escaped("\xc0\xaf", "\\xc0\\xaf");
	assert_escaped("\xed\xa0\x80", "\\xed\\xa0\\x80");
	assert_escaped("\xff\xe2\x82", "\\xff\\xe2\\x82");
	assert_escaped("\xc2\xa0\xf4\x8f\xbf\xbf", "\xc2\xa0\xf4\x8f\xbf\xbf");
	assert_escaped("\xc3\xa9\xf4\x90\x80\x80\xc3\xa9", "\xc3\xa9\\xf4\\x90\\x80\\x80\xc3\xa9");
	assert_escaped("\xf8\x88\x80\x80\x80", "\\xf8\\x88\\x80\\x80\\x80");
	assert_escaped("\xe2\x82 \xe2\x82\xac\t\xc2", "\\xe2\\x82 \xe2\x82\xac\\x09\\xc2");
}

TEST(an_invalid_character_is_found_at_any_offset)
{
	AUTO_BUF struct buf text = {};

	for (int count = 0; count < 600; count++) {
		size_t valid = text.len;

		assert_int_equal(utf8__valid_length(buf__string(&text), text.len), valid);
		buf__puts(&text, "\xf4\x90\x80\x80");
		assert_int_equal(utf8__valid_length(text.data, text.len), valid);
		assert_int_equal(utf8__valid_length(text.data, valid + 1), valid);
		text.len = valid;
		buf__puts(&text, count % 3 ? "\xe2\x82\xac" : "a");
	}
}

TEST(an_error_gathers_context_and_keeps_its_code)
{
	errno = ENOENT;

	AUTO_ERROR struct error *err = error__system("cannot open %s", "x");

	error__append(error__prefix(err, "step %d", 2), "; try %s", "y");
	assert_string_equal(err->message,
			    "step 2: cannot open x: No such file or directory; try y");
	assert_int_equal(err->code, ENOENT);
	assert_null(error__prefix(NULL, "unused"));
}

RUN_TESTS(T(numbers_print_as_printf_would), T(printf_grows_the_buffer_at_every_length),
	  T(only_printable_utf8_reaches_the_terminal),
	  T(an_invalid_character_is_found_at_any_offset),
	  T(an_error_gathers_context_and_keeps_its_code))
