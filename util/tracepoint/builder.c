// SPDX-License-Identifier: GPL-2.0-or-later
#include "tracepoint/builder.h"

#include "tracepoint/evaluate.h"

static bool is_foldable(const struct node *node)
{
	if (node->operation < OP_CAST)
		return false;
	for (size_t i = 0; i < ARRAY_SIZE(node->operands); i++)
		if (node->operands[i] && node->operands[i]->operation != OP_CONSTANT)
			return false;
	return true;
}

const struct node *node__new(const struct builder *builder, struct node node)
{
	struct node *copy = arena__alloc(builder->arena, sizeof(*copy));

	for (size_t i = 0; i < ARRAY_SIZE(node.operands); i++)
		if (node.operands[i])
			node.depth = max(node.depth, node.operands[i]->depth + 1);
	if (is_foldable(&node))
		*copy = (struct node){ .type = node.type, .constant = node__evaluate(&node, NULL) };
	else if (node.depth <= MAX_EXPRESSION_DEPTH)
		*copy = node;
	return copy;
}

const struct node *node__unknown(const struct builder *builder)
{
	return node__new(builder, (struct node){});
}

const struct node *node__number(const struct builder *builder, struct ctype type, u64 number)
{
	struct value value = value__of(extend_integer(number, type.size, type.is_signed));

	return node__new(builder, (struct node){ .type = type, .constant = value });
}

const struct node *node__field(const struct builder *builder, const struct format_field *field)
{
	enum operation operation = field->type.kind == CTYPE_ARRAY ? OP_FIELD_POINTER : OP_FIELD;

	/* By its name alone, a field that is stored elsewhere is not its data. */
	if (field->storage != STORED_IN_PLACE)
		return node__unknown(builder);
	return node__new(builder, (struct node){ operation, .type = field->type, .field = field });
}

static const struct node *as_pointer_to(const struct builder *builder, struct ctype target,
					struct node node)
{
	node.type = ctype__derive(CTYPE_POINTER, target, builder->long_size, builder->arena);
	return node__new(builder, node);
}

const struct node *node__decay(const struct builder *builder, const struct node *node)
{
	return node->type.kind == CTYPE_ARRAY ? as_pointer_to(builder, *node->type.target, *node) :
						node;
}

const struct node *node__cast(const struct builder *builder, struct ctype type,
			      const struct node *node)
{
	if (!ctype__is_scalar(type))
		return node__new(builder, (struct node){ .type = type });
	if (type.kind == CTYPE_INTEGER && node->type.kind == CTYPE_INTEGER &&
	    type.size == node->type.size && type.is_signed == node->type.is_signed &&
	    !type.is_plain_char)
		return node;
	return node__new(builder, (struct node){ OP_CAST, .type = type, .operands = { node } });
}

const struct node *node__truth(const struct builder *builder, const struct node *node)
{
	struct ctype boolean = { CTYPE_BOOL, .size = 1 };

	return node__cast(builder, CTYPE_INT, node__cast(builder, boolean, node));
}

const struct node *node__address(const struct builder *builder, const struct node *node)
{
	if (node->operation == OP_LOAD)
		return node->operands[0];
	if (node->operation != OP_FIELD && node->type.kind != CTYPE_ARRAY)
		return node__unknown(builder);

	struct node pointer = *node;

	if (pointer.operation == OP_FIELD)
		pointer.operation = OP_FIELD_POINTER;
	return as_pointer_to(builder, node->type, pointer);
}

const struct node *node__load(const struct builder *builder, const struct node *pointer)
{
	pointer = node__decay(builder, pointer);
	if (pointer->type.kind != CTYPE_POINTER)
		return node__unknown(builder);
	return node__new(builder, (struct node){ OP_LOAD, .type = *pointer->type.target,
						 .operands = { pointer } });
}

static const struct node *move_pointer(const struct builder *builder, const struct node *pointer,
				       const struct node *count, bool backwards)
{
	u64 step = pointer->type.target->size;

	if (!step || !ctype__is_integer(count->type))
		return node__unknown(builder);

	const struct node *bytes = node__binary(
		builder, OP_MULTIPLY, count,
		node__number(builder, ctype__integer(8, true), backwards ? -step : step));

	return node__new(builder, (struct node){ OP_OFFSET, .type = pointer->type,
						 .operands = { pointer, bytes } });
}

const struct node *node__binary(const struct builder *builder, enum operation operation,
				const struct node *left, const struct node *right)
{
	left = node__decay(builder, left);
	right = node__decay(builder, right);
	if (left->type.kind == CTYPE_POINTER && (operation == OP_ADD || operation == OP_SUBTRACT))
		return move_pointer(builder, left, right, operation == OP_SUBTRACT);
	if (right->type.kind == CTYPE_POINTER && operation == OP_ADD)
		return move_pointer(builder, right, left, false);

	bool compares = operation >= OP_EQUAL;
	bool shifts = operation == OP_SHIFT_LEFT || operation == OP_SHIFT_RIGHT;
	bool (*is_allowed)(struct ctype) = compares ? ctype__is_scalar : ctype__is_integer;

	if (!is_allowed(left->type) || !is_allowed(right->type))
		return node__unknown(builder);

	struct ctype type = ctype__common(left->type, shifts ? left->type : right->type);

	left = node__cast(builder, type, left);
	right = shifts ? right : node__cast(builder, type, right);
	return node__new(builder, (struct node){ operation, .type = compares ? CTYPE_INT : type,
						 .operands = { left, right } });
}

/* __is_constexpr() depends on the type that a null pointer constant gives to ?:. */
static struct ctype choice_type(const struct node *a, const struct node *b)
{
	if (ctype__is_integer(a->type) && ctype__is_integer(b->type))
		return ctype__common(a->type, b->type);
	if (a->type.kind != CTYPE_POINTER || b->type.kind != CTYPE_POINTER)
		return b->type.kind == CTYPE_POINTER || !ctype__is_scalar(a->type) ? b->type :
										     a->type;
	if (node__is_number(a) && !a->constant.number)
		return b->type;
	if (node__is_number(b) && !b->constant.number)
		return a->type;
	return b->type.target->kind == CTYPE_VOID ? b->type : a->type;
}

const struct node *node__choice(const struct builder *builder, const struct node *condition,
				const struct node *yes, const struct node *no)
{
	yes = node__decay(builder, yes);
	no = node__decay(builder, no);

	struct ctype type = choice_type(yes, no);

	if (ctype__is_integer(type)) {
		type = ctype__promote(type);
		yes = node__cast(builder, type, yes);
		no = node__cast(builder, type, no);
	}
	return node__new(builder, (struct node){ OP_CHOICE, .type = type,
						 .operands = { condition, yes, no } });
}
