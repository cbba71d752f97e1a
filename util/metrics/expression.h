/* SPDX-License-Identifier: GPL-2.0-or-later */
/* The syntax of a metric's expression, and what its operators compute. */
#pragma once

#include "base/arena.h"
#include "base/error.h"

#define MAX_OPERANDS 3

enum operation {
	OP_NUMBER,
	/* These have a name. */
	OP_NAME,    /* an event or a metric */
	OP_LITERAL, /* #NAME */
	OP_SOURCE_COUNT,
	OP_HAS_EVENT,
	OP_IS_CPU,
	/* These have operands. */
	OP_IF, /* the condition, and the values if it holds and if not */
	OP_OR,
	OP_XOR,
	OP_AND,
	OP_LESS,
	OP_GREATER,
	OP_AT_MOST,
	OP_AT_LEAST,
	OP_ADD,
	OP_SUBTRACT,
	OP_MULTIPLY,
	OP_DIVIDE,
	OP_REMAINDER,
	OP_MIN,
	OP_MAX,
	OP_NEGATE,
	OP_NOT,
};

struct expression {
	enum operation operation;
	double number;
	const char *name; /* without escapes, and with '/' for '@' */
	const struct expression *operands[MAX_OPERANDS];
};

/* The tree is in @arena. */
struct error *expression__parse(const char *text, struct arena *arena,
				const struct expression **tree);
/* NaN stands for a value that is not known. So does the result of dividing by 0. */
double operation__apply(enum operation operation, const double *operands);
