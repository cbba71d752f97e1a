/* SPDX-License-Identifier: GPL-2.0-or-later */
/* The types that casts name, and those that no debug information describes. */
#pragma once

#include "probe/arguments/variables.h"

/* @kind is TYPE_INTEGER, TYPE_FLOAT or TYPE_VOID. */
struct type type__number(enum type_kind kind, u32 size, bool is_signed);
struct type type__pointer_to(const struct type *target, u32 size, struct arena *arena);

/*
 * Parses a name such as "const struct foo *". With @in_kernel it is one of the running kernel's,
 * whatever is probed. The error's message completes a sentence that starts with the argument.
 */
struct error *named_types__parse(const struct variables *variables, const char *text,
				 bool in_kernel, struct arena *arena, struct type *type);
