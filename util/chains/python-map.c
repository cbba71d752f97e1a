// SPDX-License-Identifier: GPL-2.0-or-later
#include "chains/python-map.h"

#include "base/text.h"
#include "binary/jit-map.h"
#include "binary/jit.h"

#define TRAMPOLINE_PREFIX "py::"
/* Not empty, since a frame without a name has the map read again. */
#define OTHER_NAME "generated code"

bool dso__is_python_map(const struct dso *dso)
{
	return dso->kind == DSO_JIT && dso->symbols.count &&
	       starts_with(dso->symbols.block->name, TRAMPOLINE_PREFIX);
}

/* Only the prefix of a name is kept, so that no copy of the text has to be. */
void python_map__reload(struct dso *dso, const struct dso_context *context)
{
	AUTO_VEC raw_symbol_vec symbols = {};
	AUTO_BUF struct buf text = {};

	jit__read_map(dso, context, &text);
	if (!text.len)
		return;
	jit_map__parse((char *)buf__string(&text), &symbols);
	vec__for_each(symbol, &symbols)
		symbol->name = starts_with(symbol->name, TRAMPOLINE_PREFIX) ? TRAMPOLINE_PREFIX :
									      OTHER_NAME;
	symbol_table__free(&dso->symbols);
	dso->symbols = (struct symbol_table){};
	symbol_table__build(&dso->symbols, &symbols, NULL);
}
