// SPDX-License-Identifier: GPL-2.0-or-later
/* A tracepoint's format, a zero byte and a record. The input's length picks the kind of machine. */
#include "data/tracing.h"
#include "fuzz.h"

#define LONG_SIZE_AT 15 /* in tracing data */

struct error *fuzz(struct cursor input)
{
	struct tracing_source source = { "", "",
					 .printk_formats = "0x3030303030303030 : \"text\"" };
	AUTO_FREE char *text = fuzz__text(input);
	AUTO_BUF struct buf data = {}, out = {};
	AUTO_VEC string_vec names = {};
	struct tracing *tracing;

	vec__push(&source.tracepoints, { "test", text, NULL });
	tracing__encode(&source, &data);
	vec__free(&source.tracepoints);
	data.data[LONG_SIZE_AT] = input.left & 1 ? 4 : 8;
	input.swap = input.left & 2;
	TRY(tracing__parse(cursor__of(data.data, data.len), &tracing));
	cursor__string(&input);

	const char *id = strstr(text, "ID: ");
	const struct tracepoint *tracepoint =
		tracing__find(tracing, id ? strtoull(id + strlen("ID: "), NULL, 10) : 0);

	if (tracepoint) {
		tracing__print(tracing, tracepoint, input, &out);
		tracepoint__field_names(tracepoint, &names);
	}
	vec__for_each(name, &names)
		tracing__print_field(tracing, tracepoint, *name, input, &out);
	for (size_t i = 0; i < out.len; i++)
		assert((u8)out.data[i] >= ' ' || out.data[i] == '\t');
	tracing__free(tracing);
	return NULL;
}
