// SPDX-License-Identifier: GPL-2.0-or-later
/* Printing a tracepoint by the formats that a recording stores. */
#include "unit.h"

#include "data/tracing.h"

#define FIELDS                                                                 \
	"name: note\nID: 7\nformat:\n"                                         \
	"\tfield:unsigned short common_type;\toffset:0;\tsize:2;\tsigned:0;\n" \
	"\n\tfield:const char * text;\toffset:8;\tsize:8;\tsigned:0;\n"        \
	"\tfield:int n[2];\toffset:8;\tsize:8;\tsigned:1;\n"                   \
	"\tfield:int zero;\toffset:4;\tsize:4;\tsigned:1;\n"                   \
	"\nprint fmt: "
#define FORMAT FIELDS "\"<%s>\", REC->text\n"

/* Prints a record whose first field is @value. Returns false if the format is of no use. */
static bool print(const char *format, const char *strings, u64 value, struct buf *out)
{
	struct tracing_source source = { "", "", .printk_formats = strings };
	const u64 raw[] = { 7, value };
	AUTO_BUF struct buf data = {};
	struct tracing *tracing;

	vec__push(&source.tracepoints, { "test", format });
	tracing__encode(&source, &data);
	vec__free(&source.tracepoints);
	assert_ok(tracing__parse(cursor__of(data.data, data.len), &tracing));

	const struct tracepoint *tracepoint = tracing__find(tracing, 7);

	out->len = 0;
	if (tracepoint)
		tracing__print(tracing, tracepoint, cursor__of(raw, sizeof(raw)), out);
	tracing__free(tracing);
	return tracepoint != NULL;
}

TEST(kernel_strings_survive_short_and_damaged_lines)
{
	static const char strings[] =
		"0x1 : \"whole\"\n0x2 : \"\"\n0x3 : \"x\"\nno colon\n0x9 : \"\n0x4 : \"line\\n\"\n0x5:";
	static const char *const printed[] = { "<whole>", "<>", "<x>", "<line>", "<5>" };
	AUTO_BUF struct buf out = {};

	for (u64 i = 0; i < ARRAY_SIZE(printed); i++) {
		assert_true(print(FORMAT, strings, i + 1, &out));
		assert_string_equal(buf__string(&out), printed[i]);
	}
}

TEST(a_print_format_that_would_crash_or_spin_gives_way_to_the_fields)
{
	static const char *const formats[] = {
		FIELDS "\"%d\", 1 / 0 ? REC->\n",
		FIELDS "\"%s\", __print_flags(REC->zero, \"|\", { 1 / 0, \"a\" })\n",
		FIELDS "\"%s\", __print_flags(REC->absent, \"|\", { 1, \"a\" }, {\n",
		FIELDS "\"%2000000000d\", REC->zero\n",
		FIELDS "\"%*d\", REC->n[0], REC->zero\n",
	};
	AUTO_BUF struct buf out = {};

	for (size_t i = 0; i < ARRAY_SIZE(formats); i++) {
		assert_true(print(formats[i], "", INT32_MAX, &out));
		assert_non_null(strstr(buf__string(&out), " zero=0"));
	}
}

TEST(a_remainder_is_no_width)
{
	AUTO_BUF struct buf out = {};

	assert_true(print(FIELDS "\"%03d%% 1000\", REC->n[0] % 1000000\n", "", 1000007, &out));
	assert_string_equal(buf__string(&out), "007% 1000");
}

TEST(a_record_cannot_lead_its_format_astray)
{
	AUTO_BUF struct buf out = {};

	assert_true(print(FIELDS "\"%s\", __print_hex(REC->n, REC->n[0])\n", "", 2, &out));
	assert_string_equal(buf__string(&out), "02 00");
	assert_true(print(FIELDS "\"%s\", __print_hex(REC->n, REC->n[0])\n", "", INT32_MAX, &out));
	assert_string_equal(buf__string(&out), "[cannot be printed by its format]");
	/* Whether dividing by zero traps depends on the processor and on the library's version. */
	assert_true(print(FIELDS "\"%d\", REC->n[0] / REC->zero\n", "", 1, &out));
}

TEST(a_format_that_is_cut_in_its_arguments_still_gives_its_fields)
{
	static const char format[] = FIELDS
		"\"%s\", REC->zero ? \"a\" : __print_symbolic((int)REC->n[1], { 0, \"zero=0\" })";
	AUTO_BUF struct buf out = {};

	for (size_t size = strlen(FIELDS "\"%s\", "); size < sizeof(format); size++) {
		AUTO_FREE char *cut = xstrndup(format, size);

		assert_true(print(cut, "", 0, &out));
	}
	assert_string_equal(buf__string(&out), "zero=0");
}

RUN_TESTS(T(kernel_strings_survive_short_and_damaged_lines),
	  T(a_print_format_that_would_crash_or_spin_gives_way_to_the_fields),
	  T(a_remainder_is_no_width), T(a_record_cannot_lead_its_format_astray),
	  T(a_format_that_is_cut_in_its_arguments_still_gives_its_fields))
