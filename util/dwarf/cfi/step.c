// SPDX-License-Identifier: GPL-2.0-or-later
#include "dwarf/cfi/step.h"

#include "dwarf/internal.h"

#define MAX_OPERANDS 16

struct operands {
	u64 values[MAX_OPERANDS];
	u32 count;
	bool failed;
};

static ALWAYS_INLINE bool load(struct frame *frame, u64 address, u64 *value)
{
	u64 offset = address - frame->stack_start;

	if (unlikely(offset >= frame->stack.left ||
		     frame->stack.left - offset < frame->word_size)) {
		frame->past_stack_dump |= address >= frame->stack_start;
		*value = 0;
		return false;
	}

	struct cursor word = { frame->stack.next + offset, sizeof(u64), .swap = frame->stack.swap };

	*value = frame->word_size == sizeof(u64) ? cursor__u64(&word) : cursor__u32(&word);
	return true;
}

static void push(struct operands *operands, u64 value)
{
	if (operands->count < MAX_OPERANDS)
		operands->values[operands->count++] = value;
	else
		operands->failed = true;
}

static u64 pop(struct operands *operands)
{
	operands->failed |= !operands->count;
	return operands->count ? operands->values[--operands->count] : 0;
}

static bool combine(u8 atom, u64 a, u64 b, u64 *result)
{
	switch (atom) {
	case DW_OP_plus:
		return *result = a + b, true;
	case DW_OP_minus:
		return *result = a - b, true;
	case DW_OP_mul:
		return *result = a * b, true;
	case DW_OP_and:
		return *result = a & b, true;
	case DW_OP_or:
		return *result = a | b, true;
	case DW_OP_xor:
		return *result = a ^ b, true;
	case DW_OP_shl:
		return *result = b < 64 ? a << b : 0, true;
	case DW_OP_shr:
		return *result = b < 64 ? a >> b : 0, true;
	case DW_OP_eq:
	case DW_OP_ne:
		return *result = (a == b) == (atom == DW_OP_eq), true;
	case DW_OP_ge:
	case DW_OP_lt:
		return *result = ((s64)a >= (s64)b) == (atom == DW_OP_ge), true;
	case DW_OP_gt:
	case DW_OP_le:
		return *result = ((s64)a > (s64)b) == (atom == DW_OP_gt), true;
	default:
		return false;
	}
}

static void push_register(struct operands *operands, const struct frame *frame, u64 number,
			  u64 offset)
{
	if (number <= FRAME_CFA && frame__knows(frame, number))
		push(operands, frame->values[number] + offset);
	else
		operands->failed = true;
}

static void operate(struct operands *operands, struct frame *frame, const Dwarf_Op *op)
{
	u64 value = 0;

	if (op->atom >= DW_OP_lit0 && op->atom <= DW_OP_lit31) {
		push(operands, op->atom - DW_OP_lit0);
	} else if (op->atom >= DW_OP_const1u && op->atom <= DW_OP_consts) {
		push(operands, op->number);
	} else if (op->atom >= DW_OP_breg0 && op->atom <= DW_OP_breg31) {
		push_register(operands, frame, op->atom - DW_OP_breg0, op->number);
	} else if (op->atom == DW_OP_bregx) {
		push_register(operands, frame, op->number, op->number2);
	} else if (op->atom == DW_OP_call_frame_cfa) {
		push_register(operands, frame, FRAME_CFA, 0);
	} else if (op->atom == DW_OP_plus_uconst) {
		push(operands, pop(operands) + op->number);
	} else if (op->atom == DW_OP_deref) {
		operands->failed |= !load(frame, pop(operands), &value);
		push(operands, value);
	} else if (op->atom == DW_OP_dup) {
		value = pop(operands);
		push(operands, value);
		push(operands, value);
	} else if (op->atom == DW_OP_drop) {
		pop(operands);
	} else if (op->atom != DW_OP_nop) {
		u64 right = pop(operands), left = pop(operands);

		operands->failed |= !combine(op->atom, left, right, &value);
		push(operands, value);
	}
}

static bool run_expression(struct frame *frame, const struct frame_formula *formula, u64 *value)
{
	const Dwarf_Op *ops = formula->operations;
	struct operands operands = {};

	for (u32 i = 0; i < formula->operation_count && !operands.failed; i++)
		operate(&operands, frame, &ops[i]);
	*value = pop(&operands);
	return !operands.failed;
}

static ALWAYS_INLINE bool evaluate(struct frame *frame, const struct frame_formula *formula,
				   u64 *value)
{
	bool known;

	if (unlikely(formula->operations)) {
		known = run_expression(frame, formula, value);
	} else {
		known = frame__knows(frame, formula->base);
		*value = frame->values[formula->base] + formula->offset;
	}
	if (!known || !formula->is_stored)
		return known;
	/* In an epilogue the rules still point at registers that have been popped. */
	if (*value < frame->stack_start && frame->stack_start - *value <= 256) {
		*value = frame->values[formula->target];
		return frame__knows(frame, formula->target);
	}
	return load(frame, *value, value);
}

bool frame__step(struct frame *frame, const struct frame_rule *rule, const struct arch *arch)
{
	u64 values[FRAME_REGISTERS], found = 0, listed = 0;

	frame->known &= ~(1ULL << FRAME_CFA);
	if (!evaluate(frame, &rule->cfa, &frame->values[FRAME_CFA]))
		return false;
	frame->known |= 1ULL << FRAME_CFA;
	for (u32 i = 0; i < rule->count; i++) {
		listed |= 1ULL << rule->saved[i].target;
		found |= (u64)evaluate(frame, &rule->saved[i], &values[i]) << rule->saved[i].target;
	}
	frame->values[arch->stack_pointer] = frame->values[FRAME_CFA];
	for (u32 i = 0; i < rule->count; i++)
		frame->values[rule->saved[i].target] = values[i];
	frame->known = (frame->known & ~listed) | found;

	u32 source =
		listed >> arch->program_counter & 1 ? arch->program_counter : arch->return_address;

	frame->values[arch->program_counter] =
		frame->values[source] & arch->code_address_mask & ~frame->signature_mask;
	return frame__knows(frame, source);
}

const struct frame_formula *frame_rule__formula(const struct frame_rule *rule, u32 number)
{
	for (u32 i = 0; i < rule->count; i++)
		if (rule->saved[i].target == number)
			return &rule->saved[i];
	return NULL;
}

static bool is_in_frame(const struct frame_formula *formula)
{
	return formula && formula->is_stored && !formula->operations && formula->base == FRAME_CFA;
}

bool frame_rule__find_record(const struct frame_rule *rule, const struct arch *arch, s64 *offset)
{
	const struct frame_formula *link = frame_rule__formula(rule, arch->frame_pointer),
				   *caller = frame_rule__formula(rule, arch->return_address);

	if (!is_in_frame(link) || !is_in_frame(caller))
		return false;
	*offset = link->offset;
	return caller->offset == *offset + arch->word_size;
}
