// SPDX-License-Identifier: GPL-2.0-or-later
/* What stays of a name from build to build. */
#include "unit.h"

#include "elf/stable-names.h"

TEST(a_function_loses_the_marks_of_its_copies)
{
	static const char *const cases[][2] = {
		{ "parse.isra.0", "parse" },
		{ "parse.constprop.0.isra.0.cold", "parse" },
		{ "parse.lto_priv.12", "parse" },
		{ "parse.llvm.1234567890123", "parse" },
		{ "parse.__uniq.2938.llvm.77", "parse" },
		{ "parse.cold.1", "parse" },
		{ "parse.1472", "parse" },
		{ "parse.1472.part.0", "parse" },
		{ "parse.localalias", "parse" },
		{ "parse@@LIBV_2.1", "parse" },
		{ "mem.eql__anon_2871", "mem.eql" },
		{ "parse@plt", "parse@plt" },
		{ "sha256", "sha256" },
		{ "main.part.String", "main.part.String" },
		{ "main.init.0", "main.init.0" },
		{ "main.main.func1.2", "main.main.func1.2" },
		{ "JS:*run /app/@scope/a.js:1:2", "JS:*run" },
		{ "py::Parser.run:/app/a.py", "py::Parser.run" },
		{ ".cold", ".cold" },
		{ "7", "7" },
	};

	for (size_t i = 0; i < ARRAY_SIZE(cases); i++) {
		AUTO_FREE char *stable =
			xstrndup(cases[i][0], stable_name__function_length(cases[i][0]));

		assert_string_equal(stable, cases[i][1]);
	}
}

TEST(a_binary_loses_its_version)
{
	static const char *const cases[][2] = {
		{ "libz.so.1.2.13", "libz.so" },
		{ "libc-2.31.so", "libc.so" },
		{ "libpython3.11.so.1.0", "libpython3.so" },
		{ "libstd-8f1929c73c3f8167.so", "libstd.so" },
		{ "server-v2.1-gabc1234", "server" },
		{ "libpcre2-posix.so.3", "libpcre2-posix.so" },
		{ "7z", "7z" },
		{ ".hidden", ".hidden" },
		{ "[kernel.kallsyms]", "[kernel.kallsyms]" },
	};

	for (size_t i = 0; i < ARRAY_SIZE(cases); i++) {
		AUTO_BUF struct buf stable = {};

		stable_name__binary(cases[i][0], &stable);
		assert_string_equal(buf__string(&stable), cases[i][1]);
	}
}

RUN_TESTS(T(a_function_loses_the_marks_of_its_copies), T(a_binary_loses_its_version))
