/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * The typed tree of a C expression, in an arena. The constructors apply C's conversions and fold
 * constants. They never fail: what makes no sense, or lies too deep, becomes an unknown constant.
 */
#pragma once

#include "tracepoint/format.h"
#include "tracepoint/value.h"

#define MAX_EXPRESSION_DEPTH 256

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

struct builder {
	struct arena *arena;
	u32 long_size;
};

static inline bool node__is_number(const struct node *node)
{
	return node->operation == OP_CONSTANT && value__is_number(node->constant);
}

/* Takes a node whose operands have the right types already. */
const struct node *node__new(const struct builder *builder, struct node node);
const struct node *node__unknown(const struct builder *builder);
const struct node *node__number(const struct builder *builder, struct ctype type, u64 number);
const struct node *node__field(const struct builder *builder, const struct format_field *field);

/* An array as a pointer to its start; anything else as it is. */
const struct node *node__decay(const struct builder *builder, const struct node *node);
const struct node *node__cast(const struct builder *builder, struct ctype type,
			      const struct node *node);
/* An int that is 0 or 1. */
const struct node *node__truth(const struct builder *builder, const struct node *node);
const struct node *node__address(const struct builder *builder, const struct node *node);
const struct node *node__load(const struct builder *builder, const struct node *pointer);
/* For OP_ADD and those after it. */
const struct node *node__binary(const struct builder *builder, enum operation operation,
				const struct node *left, const struct node *right);
const struct node *node__choice(const struct builder *builder, const struct node *condition,
				const struct node *yes, const struct node *no);
