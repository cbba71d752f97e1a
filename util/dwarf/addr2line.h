/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Where in the source an address comes from: its line, and the calls that were inlined there. */
#pragma once

#include "dwarf/debuginfo.h"

struct source_line {
	const char *file;     /* NULL if it is not known */
	const char *comp_dir; /* what a relative file starts from; may be NULL */
	u32 line;
};

struct inlined_call;

struct source_line debuginfo__line(struct debuginfo *info, u64 address);
/* The line that the out-of-line function at @address is declared on, or 0. */
u32 debuginfo__start_line(struct debuginfo *info, u64 address);
/* False if the line tables were stripped, or the .dwo or .dwp file of that address is missing. */
bool debuginfo__is_whole_at(struct debuginfo *info, u64 address);
/* The innermost inlined call that @address is part of, or NULL. */
const struct inlined_call *debuginfo__inlined_call(struct debuginfo *info, u64 address);

/* The inlined call that this one was made from; NULL if that was the out-of-line function. */
const struct inlined_call *inlined_call__outer(const struct inlined_call *call);
/* The callee's name: mangled, or else with the scopes that it is declared in. */
const char *inlined_call__name(struct debuginfo *info, const struct inlined_call *call);
struct source_line inlined_call__site(const struct inlined_call *call);
/* The line that the callee is declared on, or 0. */
u32 inlined_call__start_line(const struct inlined_call *call);
