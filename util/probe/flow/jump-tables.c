// SPDX-License-Identifier: GPL-2.0-or-later
#include "probe/flow/jump-tables.h"

#include "probe/flow/arm64-tables.h"

#define MAX_ENTRIES 65536
#define LONGEST_DISPATCH 10 /* instructions from the table's address to the jump */

/* The address of data that an instruction names, or 0. */
static u64 table_of(const struct instruction *in)
{
	const struct effects *effects = &in->effects;

	if (effects->has_memory_operand)
		return effects->scale && effects->base == NO_REGISTER ? (u64)effects->offset : 0;
	return in->flow ? 0 : in->reference;
}

/* The number of entries that the bounds check before the jump allows, or 0. */
static u64 count_entries(const struct code *function, const struct instruction *in)
{
	for (int i = 0; i < LONGEST_DISPATCH && in > function->all.items + 1; i++) {
		u64 limit;

		if (!(--in)->flow)
			continue;
		if (!streq(in->mnemonic, "ja") || !starts_with(in[-1].mnemonic, "cmp") ||
		    *in[-1].operands != '$')
			break;
		limit = strtoull(in[-1].operands + 1, NULL, 0);
		return limit < MAX_ENTRIES ? limit + 1 : 0;
	}
	return 0;
}

/* A case may be in a cold part of the function that only the table refers to. */
static bool may_be_case(const struct probe_target *target, u64 address, bool is_counted)
{
	struct function_bounds other;

	if (!target_code__function_at(target, address, &other))
		return false;
	return is_counted && (!other.symbol || symtab__is_part_name(other.symbol->name));
}

/* A table holds addresses, or offsets from its own start. It ends where other data begins. */
static void read_table(struct target_code *code, const struct code *function, u64 table, u64 count,
		       u64_vec *targets)
{
	const struct probe_target *target = code->target;
	size_t before = targets->len;
	u64 end = UINT64_MAX;

	vec__for_each(in, &function->all)
		if (table_of(in) > table)
			end = min(end, table_of(in));
	for (int is_relative = 0; is_relative < 2 && targets->len == before; is_relative++) {
		u64 size = is_relative ? 4 : target->arch->word_size;

		for (u64 at = table; at < end && at - table < (count ?: MAX_ENTRIES) * size;
		     at += size) {
			struct cursor entry = elf_file__read(target->binary, at, size);
			u64 address = is_relative ? table + (s32)cursor__u32(&entry) :
						    target_code__read_address(code, at);

			if (entry.overrun || target_code__is_executable(target, at) ||
			    !(code__at(function, address) || may_be_case(target, address, count)))
				break;
			vec__push(targets, address);
		}
	}
}

/* A table of offsets needs an addition before the jump. A function pointer does not. */
static bool follows_addition(const struct code *function, const struct instruction *jump)
{
	const char *name = jump->operands + (*jump->operands == '*');

	while (jump-- > function->all.items && !jump->flow)
		if (strstr(jump->operands, name))
			return starts_with(jump->mnemonic, "add");
	return false;
}

bool jump_tables__read(struct target_code *code, const struct code *function,
		       const struct instruction *jump, u64_vec *targets)
{
	const struct instruction *in = jump;
	bool uses_index = false;

	if (jump->reference)
		return false;
	if (!arch__is_x86(code->target->arch))
		arm64_tables__read(code->target, function, jump, targets);
	for (int i = 0; i < LONGEST_DISPATCH && !targets->len; i++) {
		uses_index |= in->effects.scale > 1;
		if (table_of(in))
			read_table(code, function, table_of(in), count_entries(function, jump),
				   targets);
		if (in-- == function->all.items || in->flow)
			break;
	}
	if (targets->len)
		return true;

	bool stays =
		target_code__has_frame(code, jump->address) || follows_addition(function, jump);

	/*
	 * The table's address was loaded earlier, as before a loop, so try all that the function
	 * uses.
	 */
	vec__for_each(other, &function->all)
		if ((stays || uses_index) && table_of(other))
			read_table(code, function, table_of(other), 0, targets);
	return stays || targets->len;
}
