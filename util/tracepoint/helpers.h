/* SPDX-License-Identifier: GPL-2.0-or-later */
/* The functions that a print format may call, and that need nothing but their arguments. */
#pragma once

#include "tracepoint/node.h"

#define MAX_HELPER_ARGUMENTS 7

enum dump_prefix {
	DUMP_PREFIX_NONE,
	DUMP_PREFIX_ADDRESS,
	DUMP_PREFIX_OFFSET
};

/* An entry in the table of __print_flags() or __print_symbolic(). */
struct named_number {
	u64 number;
	const char *name;
};

struct call {
	const struct helper *helper;
	const struct node *arguments[MAX_HELPER_ARGUMENTS];
	size_t count;
	const struct named_number *names; /* it ends with one that has no name */
};

/*
 * A signature has a letter for the type of the result and then one for each parameter: h, u, l and
 * q are unsigned short, int, long and long long, i and s are int and long, and p is a pointer. A
 * final t is a table of names, for numbers of the first parameter's type.
 */
struct helper {
	const char *name, *signature;
	struct value (*run)(const struct call *call, const struct value *arguments,
			    struct evaluator *evaluator);
};

const struct helper *helper__find(const char *name);
/* A text that it returns lasts until ->texts is emptied. */
struct value call__run(const struct call *call, const struct value *arguments,
		       struct evaluator *evaluator);
