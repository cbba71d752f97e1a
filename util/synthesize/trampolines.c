// SPDX-License-Identifier: GPL-2.0-or-later
#include "synthesize/trampolines.h"

#include <unistd.h>

#include "base/text.h"
#include "elf/kallsyms.h"

void trampolines__synthesize(const struct record_maker *maker, u64_vec *code_starts)
{
	AUTO_KALLSYMS struct kallsyms kallsyms = {};

	if (failed(kallsyms__read(&kallsyms, KALLSYMS_PATH)) || kallsyms.hidden)
		return;
	vec__for_each(symbol, &kallsyms.symbols) {
		if (!symbol->qualifier || !streq(symbol->qualifier, "__builtin__ftrace"))
			continue;
		vec__push(code_starts, symbol->address);
		/* Each has a page to itself. */
		ksymbol_record__encode(maker,
				       &(struct ksymbol_record){ symbol->address, getpagesize(),
								 PERF_RECORD_KSYMBOL_TYPE_OOL,
								 .name = symbol->name });
	}
}
