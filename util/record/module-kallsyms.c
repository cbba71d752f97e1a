// SPDX-License-Identifier: GPL-2.0-or-later
#include "record/module-kallsyms.h"

#include "base/text.h"
#include "cache/links.h"
#include "sys/kernel.h"

char *module_kallsyms__read(const struct cache *cache, struct kallsyms *kallsyms, const char *name,
			    const struct build_id *id, u64 start)
{
	AUTO_FREE char *cached =
		cache__find(cache, id, CACHE_KALLSYMS) ?: cache__find(cache, id, CACHE_ELF);
	struct build_id loaded = kernel__module_build_id(name);
	AUTO_BUF struct buf text = {};

	if (cached || !build_id__matches(id, &loaded))
		return NULL;
	if (!kallsyms->symbols.len && failed(kallsyms__read(kallsyms, KALLSYMS_PATH)))
		return NULL;
	/* A module's code is laid out the same way wherever it is loaded. */
	vec__for_each(symbol, &kallsyms->symbols)
		if (symbol->qualifier && symbol->is_code && symbol->address >= start &&
		    streq(symbol->qualifier, name))
			buf__printf(&text, "%016" PRIx64 " %c %s\t[%s]\n", symbol->address - start,
				    symbol->binding == STB_LOCAL ? 't' : 'T', symbol->name, name);

	/* The loader's stubs have no symbols, and would be taken for the function before them. */
	u64 stubs = text.len ? kernel__module_section(name, ".plt") : 0;

	if (stubs > start)
		buf__printf(&text, "%016" PRIx64 " t .plt\t[%s]\n", stubs - start, name);
	return text.len ? buf__detach(&text) : NULL;
}
