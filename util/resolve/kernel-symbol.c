// SPDX-License-Identifier: GPL-2.0-or-later
#include "resolve/kernel-symbol.h"

#include <linux/perf_event.h>

#include "resolve/resolver.h"

struct kernel_symbol kernel_symbol__resolve(void *context, u64 address)
{
	struct resolver *resolver = context;
	u32 id = resolver__locate(resolver, PERF_RECORD_MISC_KERNEL, address);
	const struct location *location = locations__resolve(resolver->locations, id);
	const struct dso *dso = location->dso;
	LOCK_DSO(location->dso);

	if (!location->symbol)
		return (struct kernel_symbol){};
	return (struct kernel_symbol){ location->name,
				       dso->kind == DSO_MODULE ? dso->short_name : NULL,
				       location->offset,
				       symbol_table__padded_size(&dso->symbols, location->symbol) };
}
