/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * The constructors of nodes, which apply C's conversions and fold constants. They never fail: what
 * makes no sense, or lies too deep, becomes an unknown constant.
 */
#pragma once

#include "tracepoint/node.h"

#define MAX_EXPRESSION_DEPTH 256

struct builder {
	struct arena *arena;
	u32 long_size;
};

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
