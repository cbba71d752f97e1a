/* SPDX-License-Identifier: GPL-2.0-or-later */
/* The typed tree of a C expression. Its nodes live in an arena. */
#pragma once

#include "tracepoint/format.h"
#include "tracepoint/value.h"

enum operation {
	OP_CONSTANT,
	OP_FIELD,	  /* the number in a field */
	OP_FIELD_POINTER, /* to its data */
	OP_FIELD_LENGTH,
	OP_LOCAL,
	OP_LET, /* sets a local to the first operand, and gives the second */
	OP_CALL,
	OP_LOAD,
	OP_CAST,
	OP_CHOICE,
	OP_OFFSET, /* moves a pointer by a number of bytes */
	OP_ADD,
	OP_SUBTRACT,
	OP_MULTIPLY,
	OP_DIVIDE,
	OP_REMAINDER,
	OP_AND,
	OP_OR,
	OP_XOR,
	OP_SHIFT_LEFT,
	OP_SHIFT_RIGHT,
	/* The rest give 0 or 1. */
	OP_EQUAL,
	OP_UNEQUAL,
	OP_LESS,
	OP_GREATER,
	OP_AT_MOST,
	OP_AT_LEAST,
};

struct node {
	enum operation operation;
	u32 depth;
	struct ctype type;
	const struct node *operands[3];
	union {
		struct value constant;
		const struct format_field *field;
		u32 local;
		const struct call *call;
	};
};

static inline bool node__is_number(const struct node *node)
{
	return node->operation == OP_CONSTANT && value__is_number(node->constant);
}
