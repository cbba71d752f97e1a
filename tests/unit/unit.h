/* SPDX-License-Identifier: GPL-2.0-or-later */
/* cmocka, and what the unit tests share. */
#pragma once

#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>

#include <cmocka.h>

#include "base/error.h"

#define TEST(name) static void name(void **state UNUSED)
#define T(name) cmocka_unit_test(name)

#define RUN_TESTS(...)                                             \
	int main(void)                                             \
	{                                                          \
		const struct CMUnitTest tests[] = { __VA_ARGS__ }; \
		return cmocka_run_group_tests(tests, NULL, NULL);  \
	}

/* These two free the error. */
#define assert_ok(call)                                                    \
	do {                                                               \
		AUTO_ERROR struct error *got_ = (call);                    \
		assert_string_equal(got_ ? got_->message ?: "?" : "", ""); \
	} while (0)

#define assert_error(call, part)                                                      \
	do {                                                                          \
		AUTO_ERROR struct error *got_ = (call);                               \
		const char *text_ = got_ && got_->message ? got_->message : "(none)"; \
		assert_string_equal(strstr(text_, part) ? part : text_, part);        \
	} while (0)

/* The same sequence on every run and machine. */
static inline u64 next_random(u64 *seed)
{
	*seed = *seed * 6364136223846793005ULL + 1442695040888963407ULL;
	return *seed >> 33;
}
