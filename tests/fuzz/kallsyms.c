// SPDX-License-Identifier: GPL-2.0-or-later
/* A copy of /proc/kallsyms or of /proc/modules. */
#include "elf/kallsyms.h"

#include "binary/symbol.h"
#include "fuzz.h"
#include "sys/kernel.h"

struct error *fuzz(struct cursor input)
{
	GUARD(symbol_table__free) struct symbol_table table = {};
	AUTO_KALLSYMS struct kallsyms kallsyms = {};
	AUTO_VEC loaded_module_vec modules = {};
	const char *path = fuzz__file(input), *anchor;
	AUTO_ARENA struct arena arena = {};

	kernel__read_modules(path, &arena, &modules);
	kallsyms__peek_ref_symbol(path, &anchor);
	TRY(kallsyms__read(&kallsyms, path));
	kallsyms__find(&kallsyms.symbols, anchor);
	symbol_table__build(&table, &kallsyms.symbols, NULL);
	vec__for_each(symbol, &kallsyms.symbols) {
		assert(*symbol->name && !strpbrk(symbol->name, " \t\n"));
		fuzz__touch(symbol->qualifier);
		symbol_table__find(&table, symbol->address);
	}
	return NULL;
}
