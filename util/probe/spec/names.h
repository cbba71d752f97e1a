/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Matching what a user types against the names in symbol tables and debug information. */
#pragma once

#include "base/buf.h"
#include "elf/demangle.h"
#include "elf/symtab.h"

/* How a typed name is compared. Each mode is tried only if those before it match nothing. */
enum name_mode {
	NAME_FULL,
	NAME_UNQUALIFIED, /* "method" for ns::Class::method */
	NAME_GLOB,	  /* last, since * and [] are also parts of C++ and Go names */
	NAME_MODE_COUNT,
};

/* It owns its strings. */
struct name_pattern {
	const char *typed;
	enum name_mode mode;
	bool keeps_mangled; /* a symbol matches only as it is stored */
	char *name;	    /* without parameters or needless spaces */
	char *parameters;   /* in a canonical form; NULL if none were typed */
	char *substring;    /* that every mangled form of the name contains */
};

#define AUTO_PATTERN GUARD(name_pattern__free)

void name_pattern__init(struct name_pattern *pattern, const char *typed);
void name_pattern__free(struct name_pattern *pattern);

enum name_match {
	MATCH_NONE,
	MATCH_ENTRY, /* the function, or a clone that is called in its place */
	MATCH_PIECE, /* NAME.cold, NAME.part or the like, whose start is not a call */
};

enum name_match name_pattern__compare(const struct name_pattern *pattern, const char *symbol);

static inline enum name_match name_pattern__match(const struct name_pattern *pattern,
						  const char *symbol)
{
	/* Most names are plain C, and most of those differ at once. */
	if (pattern->mode == NAME_FULL && *symbol != '(' && *symbol != '<' &&
	    !demangle__applies(symbol) &&
	    (symbol[0] != pattern->typed[0] ||
	     (symbol[0] && pattern->typed[1] && symbol[1] != pattern->typed[1])))
		return MATCH_NONE;
	return name_pattern__compare(pattern, symbol);
}

/* The length of a symbol's name without its version and suffixes such as .isra.0 or .cold. */
size_t name__stem_length(const char *symbol);
bool name__is_piece(const char *symbol);
/* The length of a prefix such as "virtual thunk to " in a demangled C++ name, or 0. */
size_t name__special_prefix_length(const char *name);
/* The name as a user would write it, which the caller frees. */
char *name__readable(const char *symbol, bool with_parameters);
/* Appends a legal identifier of at most @longest characters, plus one, that resembles @name. */
void name__add_identifier(struct buf *out, const char *name, size_t longest);
/* With its version, if it has one, as NAME@@VERSION or NAME@VERSION. The caller frees it. */
char *name__versioned(const struct raw_symbol *symbol);
