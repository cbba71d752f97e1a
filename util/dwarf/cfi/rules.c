// SPDX-License-Identifier: GPL-2.0-or-later
#include "dwarf/cfi/rules.h"

#include "dwarf/internal.h"

static bool is_small(u64 offset)
{
	return (s64)offset == (s32)offset;
}

/* libdw gives every rule as an expression. This recognises those that are a base plus an offset. */
static bool simplify(const Dwarf_Op *ops, size_t count, struct frame_formula *formula)
{
	if (count == 1 && (ops->atom == DW_OP_regx || ops->atom == DW_OP_bregx)) {
		formula->is_stored &= ops->atom == DW_OP_bregx;
		formula->base = ops->number;
		formula->offset = ops->atom == DW_OP_bregx ? (s32)ops->number2 : 0;
		return ops->number < FRAME_REGISTERS && is_small(ops->number2);
	}
	formula->base = FRAME_CFA;
	formula->offset = count == 2 ? (s32)ops[1].number : 0;
	return count && ops->atom == DW_OP_call_frame_cfa &&
	       (count == 1 ||
		(count == 2 && ops[1].atom == DW_OP_plus_uconst && is_small(ops[1].number)));
}

static void translate(struct frame_table *table, const Dwarf_Op *ops, size_t count,
		      struct frame_formula *formula)
{
	if (count && ops[count - 1].atom == DW_OP_stack_value) {
		formula->is_stored = false;
		count--;
	}
	if (simplify(ops, count, formula))
		return;
	/* An expression with no operations fails when it is run. */
	formula->operation_count = count <= UINT8_MAX ? count : 0;

	AUTO_FREE Dwarf_Op *copy = xcalloc(formula->operation_count + 1U, sizeof(*copy));

	/* Member by member, so that the padding is zero. */
	for (size_t i = 0; i < formula->operation_count; i++) {
		copy[i].atom = ops[i].atom;
		copy[i].number = ops[i].number;
		copy[i].number2 = ops[i].number2;
		copy[i].offset = ops[i].offset;
	}
	formula->operations =
		intern__get(&table->rules, intern__add(&table->rules, copy,
						       formula->operation_count * sizeof(*copy)));
}

/* A binary has few distinct rules, however often a live session asks for them again. */
static const struct frame_rule *intern_rule(struct frame_table *table,
					    const struct frame_rule *head,
					    const struct frame_formula *saved)
{
	size_t size = head->count * sizeof(*saved);
	AUTO_FREE struct frame_rule *rule = xcalloc(1, sizeof(*rule) + size);

	rule->is_signal = head->is_signal;
	rule->is_outermost = head->is_outermost;
	rule->is_in_eh_frame = head->is_in_eh_frame;
	rule->count = head->count;
	rule->is_plain = head->is_plain;
	rule->frame_pointer_offset = head->frame_pointer_offset;
	rule->cfa = head->cfa;
	memcpy(rule->saved, saved, size);
	return intern__get(&table->rules, intern__add(&table->rules, rule, sizeof(*rule) + size));
}

static bool is_plain(struct frame_rule *rule, const struct frame_formula *saved,
		     const struct arch *arch)
{
	bool has_return_address = false;

	for (const struct frame_formula *formula = saved; formula < saved + rule->count;
	     formula++) {
		/* libdw spells out that the stack pointer becomes the CFA. */
		if (formula->operations || formula->base != FRAME_CFA ||
		    (formula->target == arch->stack_pointer ?
			     formula->is_stored || formula->offset :
			     !formula->is_stored || formula->offset >= 0))
			return false;
		if (formula->target == arch->frame_pointer)
			rule->frame_pointer_offset = formula->offset;
		has_return_address |=
			formula->target == arch->return_address && formula->offset == -8;
	}
	return arch->machine == EM_X86_64 && has_return_address && !rule->is_signal &&
	       !rule->is_outermost && !rule->cfa.operations && !rule->cfa.is_stored &&
	       (rule->cfa.base == arch->stack_pointer || rule->cfa.base == arch->frame_pointer);
}

static const struct frame_rule *read_rule(struct frame_table *table, Dwarf_CFI *cfi,
					  const struct arch *arch, u64 address)
{
	struct frame_formula saved[FRAME_REGISTERS] = {};
	AUTO_FREE Dwarf_Frame *frame = NULL;
	struct frame_rule rule = { .is_in_eh_frame = cfi == table->eh_frame };
	Dwarf_Op space[3], *ops;
	size_t count;

	if (!cfi || !arch || dwarf_cfi_addrframe(cfi, address, &frame) ||
	    dwarf_frame_cfa(frame, &ops, &count) || !count)
		return NULL;
	translate(table, ops, count, &rule.cfa);

	int return_column = dwarf_frame_info(frame, NULL, NULL, &rule.is_signal);

	for (u32 number = 0; number < arch->register_count; number++) {
		/* An arm64 signal frame has a column of its own for the interrupted address. */
		bool is_special = number == arch->program_counter && number != arch->return_address;
		int column = is_special ? return_column : (int)number;

		if ((is_special && column == (int)arch->return_address) ||
		    dwarf_frame_register(frame, column, space, &ops, &count))
			continue;
		rule.is_outermost |= column == return_column && !count && ops;
		if (!count)
			continue;
		saved[rule.count] = (struct frame_formula){ .target = number, .is_stored = true };
		translate(table, ops, count, &saved[rule.count++]);
	}
	rule.is_plain = is_plain(&rule, saved, arch);
	return intern_rule(table, &rule, saved);
}

const struct frame_rule *frame_table__find(struct frame_table *table, const struct elf_file *binary,
					   u64 address)
{
	if (!table->opened)
		table->eh_frame = dwarf_getcfi_elf(binary->elf);
	table->opened = true;
	return read_rule(table, table->eh_frame, arch__of_machine(binary->header.e_machine),
			 address);
}

const struct frame_rule *frame_table__find_in_debug(struct frame_table *table,
						    struct debuginfo *info, u64 address)
{
	return read_rule(table, dwarf_getcfi(info->dwarf), info->arch, address);
}

const struct frame_rule *frame_table__entry_rule(struct frame_table *table, const struct arch *arch,
						 u32 bytes)
{
	struct frame_rule rule = {
		.count = !!arch->pushed_by_call,
		.cfa = { .base = arch->stack_pointer,
			 .offset = (s32)(arch->pushed_by_call + bytes) },
	};

	return intern_rule(table, &rule,
			   &(struct frame_formula){ arch->return_address, FRAME_CFA, true,
						    .offset = -(s32)arch->word_size });
}

const struct frame_rule *frame_table__frame_pointer_rule(struct frame_table *table,
							 const struct arch *arch)
{
	s32 word = (s32)arch->word_size;
	struct frame_rule rule = { .count = 2,
				   .cfa = { .base = arch->frame_pointer, .offset = 2 * word } };
	const struct frame_formula saved[] = {
		{ arch->frame_pointer, FRAME_CFA, true, .offset = -2 * word },
		{ arch->return_address, FRAME_CFA, true, .offset = -word },
	};

	return intern_rule(table, &rule, saved);
}

/* x86-64 saves the frame pointer below the return address; arm64 has that address at the bottom. */
const struct frame_rule *frame_table__go_rule(struct frame_table *table, const struct arch *arch,
					      u32 bytes, bool is_outermost)
{
	s32 word = (s32)arch->word_size, size = (s32)(arch->pushed_by_call + bytes);
	struct frame_rule rule = { .is_outermost = is_outermost,
				   .count = !!size + (bytes && arch->machine == EM_X86_64),
				   .cfa = { .base = arch->stack_pointer, .offset = size } };
	const struct frame_formula saved[] = {
		{ arch->return_address, FRAME_CFA, true,
		  .offset = arch->pushed_by_call ? -word : -(s32)bytes },
		{ arch->frame_pointer, FRAME_CFA, true, .offset = -2 * word },
	};

	return intern_rule(table, &rule, saved);
}

const struct frame_rule *frame_table__i386_signal_rule(struct frame_table *table,
						       const struct arch *arch, s32 offset)
{
	static const u8 places[] = { 44, 40, 36, 32, 28, 24, 20, 16, 56 }; /* by register */
	struct frame_formula saved[ARRAY_SIZE(places)];

	for (u32 i = 0; i < ARRAY_SIZE(places); i++)
		saved[i] = (struct frame_formula){ i, arch->stack_pointer, true,
						   .offset = offset + places[i] };
	return intern_rule(table,
			   &(struct frame_rule){ .is_signal = true,
						 .count = ARRAY_SIZE(places),
						 .cfa = saved[arch->stack_pointer] },
			   saved);
}

void frame_table__free(struct frame_table *table)
{
	if (table->eh_frame)
		dwarf_cfi_end(table->eh_frame);
	intern__free(&table->rules);
}
