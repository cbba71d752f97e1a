// SPDX-License-Identifier: GPL-2.0-or-later
/* A JIT map, or a jitdump. */
#include "binary/jit-debug-info.h"
#include "binary/jit-map.h"
#include "binary/jitdump.h"
#include "binary/symbol.h"

#include "fuzz.h"

static void read_lines(struct cursor input)
{
	struct jit_debug_info info = jit_debug_info__of(input);
	AUTO_ARENA struct arena arena = {};
	struct jitdump_header header;
	struct cursor pending = {};

	jitdump__read_header(&input, &header);
	for (struct jitdump_record record; jitdump__next(&input, &record);) {
		AUTO_VEC jit_line_vec lines = {};

		if (record.kind == JIT_CODE_DEBUG_INFO)
			pending = record.body;
		if (record.kind == JIT_CODE_LOAD && !record.body.overrun)
			jit_debug_info__parse(&info, pending, &record, &arena, &lines);
		vec__for_each(line, &lines)
			fuzz__touch(line->file);
	}
}

struct error *fuzz(struct cursor input)
{
	GUARD(symbol_table__free) struct symbol_table table = {};
	GUARD(jitdump__free) struct jitdump dump = {};
	AUTO_FREE char *text = fuzz__text(input);
	AUTO_VEC raw_symbol_vec symbols = {};

	read_lines(input);
	jit_map__parse(text, &symbols);
	jitdump__parse(&dump, input, &symbols);
	symbol_table__build(&table, &symbols, NULL);
	vec__for_each(symbol, &symbols) {
		fuzz__touch(symbol->name);
		symbol_table__find(&table, symbol->address);
	}
	vec__for_each(load, &dump.loads) {
		u64 address = load->start;

		assert(jitdump__locate(&dump, load->time, &address));
		symbol_table__find(&table, address);
	}
	return NULL;
}
