// SPDX-License-Identifier: GPL-2.0-or-later
#include "elf/demangle.h"

#define HAVE_DECL_BASENAME 1
#include <libiberty/demangle.h>

char *demangle(const char *symbol, enum demangle_detail detail)
{
	if (!demangle__applies(symbol))
		return NULL;

	/* A version or @plt is no part of the mangling. */
	const char *tail = strchrnul(symbol, '@');
	AUTO_FREE char *mangled = xstrndup(symbol, tail - symbol);
	int flags = detail == DEMANGLE_NAME ? 0 : DMGL_PARAMS | DMGL_ANSI | DMGL_RET_DROP;
	/* Rust's older mangling is also valid C++, which would leave its hash and escapes in. */
	AUTO_FREE char *name = rust_demangle(mangled, 0) ?: cplus_demangle_v3(mangled, flags);

	return name ? xasprintf("%s%s", name, tail) : NULL;
}
