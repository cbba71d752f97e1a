// SPDX-License-Identifier: GPL-2.0-or-later
/* Printing a tracepoint by the formats that a recording stores. */
#include "unit.h"

#include "data/tracing.h"

#define FORMAT                                                                 \
	"name: note\nID: 7\nformat:\n"                                         \
	"\tfield:unsigned short common_type;\toffset:0;\tsize:2;\tsigned:0;\n" \
	"\n\tfield:const char * text;\toffset:8;\tsize:8;\tsigned:0;\n"        \
	"\nprint fmt: \"<%s>\", REC->text\n"

TEST(kernel_strings_survive_short_and_damaged_lines)
{
	struct tracing_source source = {
		.header_page = "",
		.header_event = "",
		.printk_formats =
			"0x1 : \"whole\"\n0x2 : \"\"\n0x3 : \"x\"\nno colon\n0x9 : \"\n0x4 : \"line\\n\"\n0x5:",
	};
	static const char *const printed[] = { "<whole>", "<>", "<x>", "<line>", "<5>" };
	AUTO_BUF struct buf data = {};
	struct tracing *tracing;

	vec__push(&source.tracepoints, { "test", FORMAT });
	tracing__encode(&source, &data);
	vec__free(&source.tracepoints);
	assert_ok(tracing__parse(cursor__of(data.data, data.len), &tracing));
	assert_non_null(tracing__find(tracing, 7));
	for (u64 i = 0; i < ARRAY_SIZE(printed); i++) {
		const u64 raw[] = { 7, i + 1 };
		AUTO_BUF struct buf out = {};

		tracing__print(tracing, tracing__find(tracing, 7), cursor__of(raw, sizeof(raw)),
			       &out);
		assert_string_equal(buf__string(&out), printed[i]);
	}
	tracing__free(tracing);
}

RUN_TESTS(T(kernel_strings_survive_short_and_damaged_lines))
