// SPDX-License-Identifier: GPL-2.0-or-later
/* A JIT map, or a jitdump. */
#include "binary/jit-map.h"
#include "binary/jitdump.h"
#include "binary/symbol.h"

#include "fuzz.h"

struct error *fuzz(struct cursor input)
{
	GUARD(symbol_table__free) struct symbol_table table = {};
	GUARD(jitdump__free) struct jitdump dump = {};
	AUTO_FREE char *text = fuzz__text(input);
	AUTO_VEC raw_symbol_vec symbols = {};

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
