/* SPDX-License-Identifier: GPL-2.0-or-later */
/* C++, Rust and OCaml names as their authors wrote them. */
#pragma once

#include "base/common.h"

enum demangle_detail {
	DEMANGLE_NAME,
	DEMANGLE_WITH_PARAMETERS
};

/* camlMODULE__NAME, or with a dot in place of the underscores. */
static inline bool demangle__is_ocaml(const char *symbol)
{
	return symbol[0] == 'c' && !strncmp(symbol, "caml", 4) && symbol[4] >= 'A' &&
	       symbol[4] <= 'Z' && (strstr(symbol, "__") || strchr(symbol, '.'));
}

static inline bool demangle__applies(const char *symbol)
{
	return symbol[0] == '_' ? symbol[1] == 'Z' || symbol[1] == 'R' : demangle__is_ocaml(symbol);
}

/* Returns a string that the caller frees, or NULL if @symbol is not mangled. */
char *demangle(const char *symbol, enum demangle_detail detail);
