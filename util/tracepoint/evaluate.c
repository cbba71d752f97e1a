// SPDX-License-Identifier: GPL-2.0-or-later
#include "tracepoint/evaluate.h"

#include "tracepoint/helpers.h"

static struct value convert(struct ctype type, struct value value)
{
	if (!value.is_known)
		return value;
	if (type.kind == CTYPE_BOOL)
		return value__of(value.bytes || value.number);
	/* Where the record lay in the kernel's memory is not known. */
	if (value.bytes)
		return type.kind == CTYPE_POINTER ? value : UNKNOWN_VALUE;
	if (type.is_plain_char && value.number & 0x80)
		return UNKNOWN_VALUE;
	return value__of(extend_integer(value.number, type.size, type.is_signed));
}

static struct value load(struct ctype type, struct cursor bytes)
{
	if (!ctype__is_scalar(type))
		return UNKNOWN_VALUE;

	u64 number = cursor__number(&bytes, type.size);

	if (bytes.overrun)
		return UNKNOWN_VALUE;
	return type.kind == CTYPE_BOOL ? value__of(number) : convert(type, value__of(number));
}

static struct value divide(const struct node *node, u64 a, u64 b)
{
	if (!b)
		return UNKNOWN_VALUE;

	u64 quotient = !node->type.is_signed ? a / b : (s64)b == -1 ? -a : (u64)((s64)a / (s64)b);

	return value__of(node->operation == OP_DIVIDE ? quotient : a - quotient * b);
}

static struct value shift(const struct node *node, u64 a, u64 count)
{
	if (count >= 8 * node->type.size)
		return UNKNOWN_VALUE;
	if (node->operation == OP_SHIFT_LEFT)
		return value__of(a << count);
	return value__of(node->type.is_signed ? (u64)((s64)a >> count) : a >> count);
}

static struct value calculate(const struct node *node, u64 a, u64 b)
{
	int order = node->operands[0]->type.is_signed ? compare((s64)a, (s64)b) : compare(a, b);

	switch (node->operation) {
	case OP_OFFSET:
	case OP_ADD:
		return value__of(a + b);
	case OP_SUBTRACT:
		return value__of(a - b);
	case OP_MULTIPLY:
		return value__of(a * b);
	case OP_DIVIDE:
	case OP_REMAINDER:
		return divide(node, a, b);
	case OP_AND:
		return value__of(a & b);
	case OP_OR:
		return value__of(a | b);
	case OP_XOR:
		return value__of(a ^ b);
	case OP_SHIFT_LEFT:
	case OP_SHIFT_RIGHT:
		return shift(node, a, b);
	case OP_EQUAL:
		return value__of(order == 0);
	case OP_UNEQUAL:
		return value__of(order != 0);
	case OP_LESS:
		return value__of(order < 0);
	case OP_GREATER:
		return value__of(order > 0);
	case OP_AT_MOST:
		return value__of(order <= 0);
	case OP_AT_LEAST:
		return value__of(order >= 0);
	default:
		return UNKNOWN_VALUE;
	}
}

static struct value evaluate_binary(const struct node *node, struct evaluator *evaluator)
{
	struct value left = node__evaluate(node->operands[0], evaluator);
	struct value right = node__evaluate(node->operands[1], evaluator);

	if (!left.is_known || !value__is_number(right))
		return UNKNOWN_VALUE;
	if (!left.bytes)
		return convert(node->type, calculate(node, left.number, right.number));
	left.number += right.number;
	return node->operation == OP_OFFSET ? left : UNKNOWN_VALUE;
}

static struct value evaluate_choice(const struct node *node, struct evaluator *evaluator)
{
	struct value condition = node__evaluate(node->operands[0], evaluator);

	if (!condition.is_known)
		return condition;
	return node__evaluate(node->operands[condition.bytes || condition.number ? 1 : 2],
			      evaluator);
}

static struct value evaluate_call(const struct node *node, struct evaluator *evaluator)
{
	struct value arguments[MAX_HELPER_ARGUMENTS];

	for (size_t i = 0; i < node->call->count; i++)
		arguments[i] = node__evaluate(node->call->arguments[i], evaluator);

	struct value result = call__run(node->call, arguments, evaluator);

	return convert(node->type, result);
}

static struct value evaluate_field(const struct node *node, struct cursor raw)
{
	struct cursor bytes = format_field__bytes(node->field, raw);

	if (node->operation == OP_FIELD)
		return load(node->type, bytes);
	return node->operation == OP_FIELD_LENGTH ? value__of(bytes.left) :
						    value__pointing_at(bytes.next, bytes.left);
}

struct value node__evaluate(const struct node *node, struct evaluator *evaluator)
{
	const struct node *first = node->operands[0];

	switch (node->operation) {
	case OP_CONSTANT:
		return node->constant;
	case OP_FIELD:
	case OP_FIELD_POINTER:
	case OP_FIELD_LENGTH:
		return evaluate_field(node, evaluator->raw);
	case OP_LOCAL:
		return evaluator->locals[node->local];
	case OP_LET:
		evaluator->locals[node->local] = node__evaluate(first, evaluator);
		return node__evaluate(node->operands[1], evaluator);
	case OP_CALL:
		return evaluate_call(node, evaluator);
	case OP_LOAD:
		return load(node->type,
			    evaluator__bytes(evaluator, node__evaluate(first, evaluator)));
	case OP_CAST:
		return convert(node->type, node__evaluate(first, evaluator));
	case OP_CHOICE:
		return evaluate_choice(node, evaluator);
	default:
		return evaluate_binary(node, evaluator);
	}
}
