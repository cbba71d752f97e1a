// SPDX-License-Identifier: GPL-2.0-or-later
/* Names of symbols and modules: kallsyms, module paths and demangling. */
#include "unit.h"

#include <sys/mman.h>

#include "elf/demangle.h"
#include "elf/kallsyms.h"
#include "elf/module.h"
#include "io/file.h"
#include "probe/spec/names.h"

/* The path of a file with this text, which lasts as long as the test program. */
static char *file_with(const char *text)
{
	int fd = memfd_create("kallsyms", 0);

	assert_ok(file__write_all(fd, text, strlen(text), "kallsyms"));
	return xasprintf("/proc/self/fd/%d", fd);
}

TEST(kallsyms_tells_code_data_and_modules_apart)
{
	AUTO_FREE char *path = file_with("ffffffffc0000010 t show\t[dial]\n"
					 "no symbol here\n"
					 "ffffffff81000020 t show\n"
					 "ffffffff82000000 D counter");
	AUTO_KALLSYMS struct kallsyms list = {};

	assert_ok(kallsyms__read(&list, path));
	assert_int_equal(list.symbols.len, 3);
	assert_false(list.hidden);
	assert_string_equal(list.symbols.items[0].qualifier, "dial");
	assert_true(list.symbols.items[1].is_code);
	assert_false(list.symbols.items[2].is_code);
	assert_ptr_equal(kallsyms__find(&list.symbols, "show"), &list.symbols.items[1]);
	assert_int_equal(list.symbols.items[1].address, 0xffffffff81000020);
}

TEST(kallsyms_knows_variables_in_an_executable_data_section)
{
	AUTO_FREE char *path = file_with("ffffffff81000020 t show\n"
					 "ffffffff82000000 T init_stack\n"
					 "ffffffff82000000 T _sdata\n"
					 "ffffffff82004000 t counter\n"
					 "ffffffff82005000 T _edata\n"
					 "ffffffff83000000 T start_kernel\n");
	AUTO_KALLSYMS struct kallsyms list = {};

	assert_ok(kallsyms__read(&list, path));
	assert_true(kallsyms__find(&list.symbols, "show")->is_code);
	assert_false(kallsyms__find(&list.symbols, "init_stack")->is_code);
	assert_false(kallsyms__find(&list.symbols, "counter")->is_code);
	assert_true(kallsyms__find(&list.symbols, "start_kernel")->is_code);
}

TEST(kallsyms_notices_hidden_addresses_and_other_files)
{
	AUTO_FREE char *zeroes = file_with("0000000000000000 T _text\n");
	AUTO_FREE char *prose = file_with("not a list\n");
	AUTO_KALLSYMS struct kallsyms hidden = {}, other = {};

	assert_ok(kallsyms__read(&hidden, zeroes));
	assert_true(hidden.hidden);
	assert_error(kallsyms__read(&other, prose), prose);
}

TEST(peeking_finds_a_symbol_wherever_reads_divide_the_file)
{
	AUTO_BUF struct buf text = {};

	for (u64 i = 1; i <= 3000; i++)
		buf__printf(&text, "%s%016" PRIx64 " T symbol_%" PRIu64 "%s",
			    i == 1 ? "\xef\xbb\xbf" : "", ~i, i,
			    i == 3000 ? "" :
			    i % 3     ? "\n" :
					" \r\n\n");

	AUTO_FREE char *path = file_with(buf__string(&text));

	for (u64 i = 1; i <= 3000; i++) {
		AUTO_FREE char *name = xasprintf("symbol_%" PRIu64, i);

		assert_int_equal(kallsyms__peek(path, name), ~i);
	}
	assert_int_equal(kallsyms__peek(path, "symbol"), 0);
}

TEST(a_path_suggests_a_module_name)
{
	const char *paths[] = { "a-b.ko", "/x-y/a-b.ko.gz", "a_b.ko.xz", "a-b.ko.zst", "[a_b]" };

	for (size_t i = 0; i < ARRAY_SIZE(paths); i++) {
		AUTO_FREE char *name = module__name_from_path(paths[i]);

		assert_string_equal(name, "a_b");
		assert_int_equal(module__is_path(paths[i]), paths[i][0] != '[');
	}
}

static void assert_demangled(const char *symbol, enum demangle_detail detail, const char *expected)
{
	AUTO_FREE char *name = demangle(symbol, detail);

	assert_string_equal(name ?: "(none)", expected);
}

TEST(cxx_and_rust_are_demangled)
{
	assert_demangled("_ZN2ns3Box4fillEd", DEMANGLE_NAME, "ns::Box::fill");
	assert_demangled("_ZN2ns3Box4fillEd", DEMANGLE_WITH_PARAMETERS, "ns::Box::fill(double)");
	assert_demangled("_Z3runv@plt", DEMANGLE_NAME, "run@plt");
	assert_demangled("_ZN4shop4sell17h0123456789abcdefE", DEMANGLE_NAME, "shop::sell");
	assert_demangled("_RNvCs1234_4shop4sell", DEMANGLE_NAME, "shop::sell");
	assert_demangled("main", DEMANGLE_NAME, "(none)");
	assert_demangled("_Z", DEMANGLE_NAME, "(none)");
}

TEST(a_name_that_is_only_a_scope_is_read_no_further)
{
	AUTO_FREE char *typed = xstrdup("::"), *symbol = xstrdup("");
	AUTO_PATTERN struct name_pattern pattern = {};

	name_pattern__init(&pattern, typed);
	assert_int_equal(name_pattern__match(&pattern, "f"), MATCH_NONE);
	assert_int_equal(name_pattern__match(&pattern, symbol), MATCH_ENTRY);
}

RUN_TESTS(T(a_name_that_is_only_a_scope_is_read_no_further),
	  T(kallsyms_tells_code_data_and_modules_apart),
	  T(kallsyms_knows_variables_in_an_executable_data_section),
	  T(kallsyms_notices_hidden_addresses_and_other_files),
	  T(peeking_finds_a_symbol_wherever_reads_divide_the_file),
	  T(a_path_suggests_a_module_name), T(cxx_and_rust_are_demangled))
