/* SPDX-License-Identifier: GPL-2.0-or-later */
/* C++ and Rust names as their authors wrote them. */
#pragma once

#include "base/common.h"

enum demangle_detail {
	DEMANGLE_NAME,
	DEMANGLE_WITH_PARAMETERS
};

static inline bool demangle__applies(const char *symbol)
{
	return symbol[0] == '_' && (symbol[1] == 'Z' || symbol[1] == 'R');
}

/* Returns a string that the caller frees, or NULL if @symbol is not mangled. */
char *demangle(const char *symbol, enum demangle_detail detail);
