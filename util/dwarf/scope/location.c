// SPDX-License-Identifier: GPL-2.0-or-later
#include "dwarf/scope/location.h"

#include <errno.h>

#include "dwarf/die.h"
#include "dwarf/entry-pc.h"
#include "dwarf/scope/internal.h"
#include "dwarf/scope/pieces.h"
#include "dwarf/scope/producer.h"

#define STACK_MAX 8
/* An endbr64 and the call to __fentry__, after which gcc may start a parameter's first range. */
#define ENTRY_HOOK_SIZE 9

struct expression {
	Dwarf_Attribute attribute;
	Dwarf_Op *ops;
	size_t count;
	bool holds_throughout; /* one expression for the whole scope, not one of a list */
};

struct evaluation {
	const struct scope *scope;
	struct expression expression;
	u64 size; /* of the value wanted */
	bool in_frame_base, in_frame_address;
	bool is_narrowed; /* an operation was passed over that changes only bits above those wanted
			   */
	struct place stack[STACK_MAX];
	size_t depth;
};

static struct error *optimised_out(void)
{
	return error__coded(ENODATA, "is optimised away here");
}

static struct error *not_fetchable(void)
{
	return error__coded(
		ENOTSUP,
		"is optimised away here: it is kept only as a formula, which a probe cannot evaluate");
}

/*
 * A location list entry with an empty range holds between two statements at one address. At the
 * start of a function the first such is the value that was passed.
 */
static bool choose_expression(const struct scope *scope, struct expression *chosen)
{
	Dwarf_Addr base, start, end, address = scope->address;
	struct expression entry = *chosen;
	bool at_start = scope->at_entry, found = false;

	/* Go uses a form that libdw refuses in DWARF 4. A short block has the same bytes. */
	if (entry.attribute.form == DW_FORM_block1 && *entry.attribute.valp < 0x80)
		entry.attribute.form = DW_FORM_exprloc;
	for (ptrdiff_t next = 0; (next = dwarf_getlocations(&entry.attribute, next, &base, &start,
							    &end, &entry.ops, &entry.count)) > 0;) {
		bool covers = start <= address && address < end,
		     is_empty = start == address && end == address;
		bool after_hook = at_start && scope->function == scope->frame && !found &&
				  start > address && start - address <= ENTRY_HOOK_SIZE &&
				  elf_file__is_kernel_code(scope->info->file) && entry.count == 1 &&
				  entry.ops->atom >= DW_OP_reg0 && entry.ops->atom <= DW_OP_reg31;

		if (!covers && !is_empty && !after_hook)
			continue;
		entry.holds_throughout = start == 0 && end == (Dwarf_Addr)-1;
		*chosen = entry;
		found = true;
		if (covers || at_start)
			break;
	}
	return found && chosen->count;
}

static struct error *push(struct evaluation *eval, struct place value)
{
	if (eval->depth == STACK_MAX)
		return not_fetchable();
	eval->stack[eval->depth++] = value;
	return NULL;
}

static struct error *push_register(struct evaluation *eval, u64 number, s64 offset)
{
	const struct arch *arch = eval->scope->info->arch;

	if (!arch)
		return error__coded(ENOTSUP,
				    "is in a register of a machine that kperf does not know");
	if (number >= arch->register_count)
		return error__coded(
			ENOTSUP,
			"is in a floating-point or vector register, which a probe cannot read");
	return push(eval, (struct place){ BASE_REGISTER, number, .offset = offset });
}

static struct error *push_constant(struct evaluation *eval, u64 value)
{
	return push(eval, (struct place){ BASE_CONSTANT, .number = value });
}

static struct error *run(struct evaluation *eval, const Dwarf_Op *ops, size_t count,
			 bool *is_value);

static struct error *push_frame_address(struct evaluation *eval)
{
	const struct scope *scope = eval->scope;
	struct debuginfo *info = scope->info;
	Dwarf_Die function = scope->dies[scope->frame];
	AUTO_FREE Dwarf_Frame *frame = NULL;
	Dwarf_Op *ops;
	size_t count;
	bool is_value;
	u64 entry;

	if (info->arch && die__entry(eval->scope->info, &function, &entry) &&
	    entry == scope->address)
		return push_register(eval, info->arch->stack_pointer, info->arch->pushed_by_call);
	/* A module's .eh_frame, if it has one, is not relocated. */
	if (!info->eh_frame && info->binary->header.e_type != ET_REL)
		info->eh_frame = dwarf_getcfi_elf(info->binary->elf);
	if ((dwarf_cfi_addrframe(info->eh_frame, scope->address, &frame) &&
	     dwarf_cfi_addrframe(dwarf_getcfi(info->dwarf), scope->address, &frame)) ||
	    dwarf_frame_cfa(frame, &ops, &count) || !count || eval->in_frame_address)
		return error__coded(
			ENOTSUP,
			"is on the stack, and the file does not say where the frame is here");
	eval->in_frame_address = true;
	TRY(run(eval, ops, count, &is_value));
	eval->in_frame_address = false;
	return NULL;
}

static struct error *push_frame_base(struct evaluation *eval, s64 offset)
{
	Dwarf_Die function = eval->scope->dies[eval->scope->frame];
	struct expression base = {};
	bool is_value;

	if (eval->in_frame_base || !dwarf_attr(&function, DW_AT_frame_base, &base.attribute) ||
	    !choose_expression(eval->scope, &base))
		return optimised_out();
	eval->in_frame_base = true;
	TRY(run(eval, base.ops, base.count, &is_value));
	eval->in_frame_base = false;
	place__add(&eval->stack[eval->depth - 1], offset);
	return NULL;
}

/* DW_OP_entry_value can be fetched only at the entry. */
static struct error *push_entry_value(struct evaluation *eval, const Dwarf_Op *op)
{
	Dwarf_Die function = eval->scope->dies[eval->scope->frame];
	Dwarf_Attribute inner;
	Dwarf_Op *ops;
	size_t count;
	u64 entry;

	if (!die__entry(eval->scope->info, &function, &entry) || entry != eval->scope->address ||
	    dwarf_getlocation_attr(&eval->expression.attribute, op, &inner) ||
	    dwarf_getlocation(&inner, &ops, &count) || count != 1 || ops->atom < DW_OP_reg0 ||
	    ops->atom > DW_OP_reg31)
		return optimised_out();
	return push_register(eval, ops->atom - DW_OP_reg0, 0);
}

static struct error *push_indirect(struct evaluation *eval, const Dwarf_Op *op)
{
	Dwarf_Attribute *attribute = &eval->expression.attribute, indexed;
	Dwarf_Block block;
	u64 value = 0;

	if (op->atom != DW_OP_implicit_value)
		return dwarf_getlocation_attr(attribute, op, &indexed) ||
				       dwarf_formaddr(&indexed, &value) ?
			       optimised_out() :
			       push(eval, (struct place){ BASE_ADDRESS, .number = value });
	if (dwarf_getlocation_implicit_value(attribute, op, &block) || block.length > sizeof(value))
		return not_fetchable();
	memcpy(&value, block.data, block.length);
	return push_constant(eval, value);
}

/* clang describes the members of a struct in a register by shifts and conversions. */
static struct error *apply_shift(const struct evaluation *eval, struct place *value, u64 bits)
{
	if (value->base != BASE_REGISTER || value->load_count || value->offset ||
	    eval->is_narrowed || bits >= 64 ||
	    value->shift + bits + 8 * eval->size > 8ULL * eval->scope->info->arch->word_size)
		return not_fetchable();
	value->shift += bits;
	return NULL;
}

static struct error *convert(struct evaluation *eval, const Dwarf_Op *op)
{
	u64 size = 0, encoding = 0;
	Dwarf_Die type;

	if (!op->number || dwarf_getlocation_die(&eval->expression.attribute, op, &type))
		return not_fetchable();
	die__number(&type, DW_AT_byte_size, &size);
	die__number(&type, DW_AT_encoding, &encoding);
	eval->is_narrowed |= size < sizeof(u64);
	return size >= eval->size && (encoding == DW_ATE_unsigned || encoding == DW_ATE_signed) ?
		       NULL :
		       not_fetchable();
}

static struct error *apply_binary(struct evaluation *eval, u8 atom)
{
	struct place *left = &eval->stack[eval->depth - 2], *right = left + 1;
	u64 mask = eval->size >= 8 ? UINT64_MAX : (1ULL << 8 * eval->size) - 1;

	if (right->base != BASE_CONSTANT || right->load_count)
		return not_fetchable();

	u64 operand = right->number + right->offset;

	eval->depth--;
	if (atom == DW_OP_shr || atom == DW_OP_shra)
		return apply_shift(eval, left, operand);
	eval->is_narrowed |= atom == DW_OP_and;
	if (atom == DW_OP_and)
		return (operand & mask) == mask ? NULL : not_fetchable();
	if (left->shift)
		return not_fetchable();
	place__add(left, atom == DW_OP_plus ? operand : -operand);
	return NULL;
}

static struct error *step(struct evaluation *eval, const Dwarf_Op *op, bool *is_value)
{
	struct place *top = eval->depth ? &eval->stack[eval->depth - 1] : NULL;

	switch (op->atom) {
	case DW_OP_reg0 ... DW_OP_reg31:
	case DW_OP_regx:
		*is_value = true;
		return push_register(
			eval, op->atom == DW_OP_regx ? op->number : op->atom - (u64)DW_OP_reg0, 0);
	case DW_OP_breg0 ... DW_OP_breg31:
		return push_register(eval, op->atom - DW_OP_breg0, (s64)op->number);
	case DW_OP_bregx:
		return push_register(eval, op->number, (s64)op->number2);
	case DW_OP_lit0 ... DW_OP_lit31:
		return push_constant(eval, op->atom - DW_OP_lit0);
	case DW_OP_const1u ... DW_OP_consts:
		return push_constant(eval, op->number);
	case DW_OP_addr:
		return push(eval, (struct place){ BASE_ADDRESS, .number = op->number });
	case DW_OP_implicit_value:
		*is_value = true;
		return push_indirect(eval, op);
	case DW_OP_addrx:
	case DW_OP_GNU_addr_index:
		return push_indirect(eval, op);
	case DW_OP_fbreg:
		return push_frame_base(eval, (s64)op->number);
	case DW_OP_call_frame_cfa:
		return push_frame_address(eval);
	case DW_OP_entry_value:
	case DW_OP_GNU_entry_value:
		return push_entry_value(eval, op);
	case DW_OP_plus_uconst:
		return push_constant(eval, op->number) ?:
			       top		       ? apply_binary(eval, DW_OP_plus) :
							 not_fetchable();
	case DW_OP_plus:
	case DW_OP_minus:
	case DW_OP_and:
	case DW_OP_shr:
	case DW_OP_shra:
		return eval->depth >= 2 ? apply_binary(eval, op->atom) : not_fetchable();
	case DW_OP_convert:
	case DW_OP_GNU_convert:
		return convert(eval, op);
	case DW_OP_deref:
	case DW_OP_deref_size:
		if (!top || top->shift || eval->is_narrowed || top->load_count == PLACE_MAX_LOADS ||
		    (op->atom == DW_OP_deref_size && op->number < eval->size))
			return not_fetchable();
		top->loads[top->load_count++] = top->offset;
		top->offset = 0;
		return NULL;
	case DW_OP_stack_value:
		*is_value = true;
		return NULL;
	case DW_OP_nop:
	case DW_OP_GNU_uninit:
		return NULL;
	case DW_OP_form_tls_address:
	case DW_OP_GNU_push_tls_address:
	case DW_OP_constx:
	case DW_OP_GNU_const_index:
		return error__coded(ENOTSUP,
				    "is thread-local, and a probe cannot find a thread's copy");
	default:
		return not_fetchable();
	}
}

static struct error *run(struct evaluation *eval, const Dwarf_Op *ops, size_t count, bool *is_value)
{
	size_t depth = eval->depth;

	*is_value = false;
	for (size_t i = 0; i < count; i++)
		TRY(step(eval, &ops[i], is_value));
	return eval->depth > depth ? NULL : optimised_out();
}

/* For what is passed by its address, gcc names the register that the prologue copies that to. */
static bool is_copied_address(const struct scope *scope, const struct place *place)
{
	const struct arch *arch = scope->info->arch;

	return scope__producer(scope) == PRODUCER_GCC &&
	       (arch__is_x86(arch) ||
		!memchr(arch->arguments, (int)place->number, arch->argument_count));
}

/* Whether the expression names a stack slot that the prologue has yet to fill. */
static bool precedes_frame(const struct scope *scope, const struct expression *expression,
			   const struct place *place)
{
	const struct arch *arch = scope->info->arch;

	if (!scope->at_entry || scope->function != scope->frame || !expression->holds_throughout ||
	    place->base != BASE_REGISTER || !(place->in_memory || place->load_count))
		return false;

	Dwarf_Die function = scope->dies[scope->frame];
	struct expression base = {};
	bool from_caller =
		expression->ops->atom == DW_OP_fbreg && (s64)expression->ops->number >= 0 &&
		dwarf_attr(&function, DW_AT_frame_base, &base.attribute) &&
		choose_expression(scope, &base) && base.ops->atom == DW_OP_call_frame_cfa &&
		dwarf_srclang(&scope->unit->contents) != DW_LANG_Go;

	return !from_caller &&
	       (expression->ops->atom == DW_OP_fbreg || place->number == arch->stack_pointer ||
		place->number == arch->frame_pointer || place->load_count || place->offset ||
		is_copied_address(scope, place));
}

static struct error *not_stored_yet(void)
{
	return error__coded(EAGAIN, "is not stored yet at the function's entry");
}

/* clang says where a parameter on the stack is only once the frame is built. */
static bool starts_after_prologue(const struct scope *scope, struct expression *expression)
{
	const struct scope *later = scope->at_entry && scope->function == scope->frame ?
					    scope__after_prologue(scope) :
					    NULL;

	return later && choose_expression(later, expression) &&
	       (expression->ops->atom == DW_OP_fbreg ||
		(expression->ops->atom >= DW_OP_breg0 && expression->ops->atom <= DW_OP_breg31));
}

static struct error *locate_constant(Dwarf_Attribute *constant, struct place *place)
{
	Dwarf_Block block;

	*place = (struct place){ .base = BASE_CONSTANT };
	if (dwarf_formblock(constant, &block) == 0 && block.length <= sizeof(place->number))
		memcpy(&place->number, block.data, block.length);
	else if (dwarf_formudata(constant, &place->number))
		return not_fetchable();
	return NULL;
}

struct error *scope__locate(const struct scope *scope, const struct variable *variable, u64 offset,
			    u64 size, struct place *place)
{
	struct evaluation eval = { .scope = scope };
	struct expression *expression = &eval.expression;
	Dwarf_Die die;
	bool is_value, is_early = false;

	memcpy(&die, variable->handle, sizeof(die));
	if (dwarf_attr_integrate(&die, DW_AT_location, &expression->attribute)) {
		if (!choose_expression(scope, expression))
			return variable->is_parameter && starts_after_prologue(scope, expression) ?
				       not_stored_yet() :
				       optimised_out();
		TRY(pieces__select(scope, &variable->type, &expression->ops, &expression->count,
				   &offset, size));
		eval.size = offset + size;
		TRY(run(&eval, expression->ops, expression->count, &is_value));
		*place = eval.stack[eval.depth - 1];
		place->in_memory = !is_value;
		if (place->in_memory && (place->shift || eval.is_narrowed))
			return not_fetchable();
		if (place->base == BASE_ADDRESS && !place->number &&
		    scope->info->file->header.e_type == ET_DYN)
			return optimised_out();
		/* LLVM may give a number that it has spilled as the stack pointer itself. */
		if (place->base == BASE_REGISTER &&
		    place->number == scope->info->arch->stack_pointer && is_value &&
		    !place->load_count && variable->type.kind == TYPE_INTEGER)
			return optimised_out();
		is_early = precedes_frame(scope, expression, place);
	} else if (dwarf_attr_integrate(&die, DW_AT_const_value, &expression->attribute)) {
		TRY(locate_constant(&expression->attribute, place));
	} else {
		return die__flag(&die, DW_AT_external) ?
			       error__coded(ENOENT, "is only declared here") :
			       optimised_out();
	}
	place__advance(place, (s64)offset);
	return is_early ? not_stored_yet() : NULL;
}
