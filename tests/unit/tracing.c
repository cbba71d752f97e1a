// SPDX-License-Identifier: GPL-2.0-or-later
/* Printing a tracepoint by the formats that a recording stores. */
#include "unit.h"

#include "data/tracing.h"
#include "io/log.h"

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

	vec__push(&source.tracepoints, { "test", format, NULL });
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
		"0x1001 : \"whole\"\n0x1002 : \"\"\n0x1003 : \"\\\"x\"\nno colon\n0x1009 : \"\n"
		"0x1004 : \"line\\n\"\n0x1005:";
	static const char *const printed[] = { "<whole>", "<>", "<\"x>", "<line\\x0a>",
					       "<?(text=0x1005)>" };
	AUTO_BUF struct buf out = {};

	for (u64 i = 0; i < ARRAY_SIZE(printed); i++) {
		assert_true(print(FORMAT, strings, i + 0x1001, &out));
		assert_string_equal(buf__string(&out), printed[i]);
	}
}

TEST(a_format_that_is_cut_anywhere_is_harmless)
{
	static const char format[] = FIELDS
		"\"%s\", REC->zero ? \"a\" : __print_symbolic((int)REC->n[1], { 0, \"zero=0\" })";
	AUTO_BUF struct buf out = {};

	log__swap_level(LOG_LEVEL_QUIET);
	for (size_t size = 1; size < sizeof(format); size++) {
		AUTO_FREE char *cut = xstrndup(format, size);

		assert_true(print(cut, "", 0, &out) || size < strlen(FIELDS));
	}
	assert_string_equal(buf__string(&out), "zero=0");
}

RUN_TESTS(T(kernel_strings_survive_short_and_damaged_lines),
	  T(a_format_that_is_cut_anywhere_is_harmless))
