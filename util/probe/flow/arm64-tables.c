// SPDX-License-Identifier: GPL-2.0-or-later
/*
 * gcc and clang write, in some order:
 *
 *	cmp	w0, #LAST; b.hi DEFAULT
 *	adrp	x1, TABLE; add x1, x1, :lo12:TABLE
 *	ldrb	w0, [x1, w0, uxtw]
 *	adr	x2, LABEL
 *	add	x0, x2, w0, sxtb #2
 *	br	x0
 */
#include "probe/flow/arm64-tables.h"

#include "base/text.h"

#define MAX_ENTRIES 65536

struct table {
	u64 address, label, count;
	u8 entry_size, shift;
	bool is_signed;
};

/* The number of the register that is the operand at @index, or 63. */
static u32 register_at(const struct instruction *in, int index)
{
	const char *at = in->operands;

	for (; at && index; index--)
		at = strchr(at, ' ') ? strchr(at, ' ') + 1 : NULL;
	return at && (*at == 'x' || *at == 'w') ? min(strtoul(at + 1, NULL, 10), 63) : 63;
}

static const struct instruction *writer_in_block(const struct code *function,
						 const struct instruction *in, u32 number)
{
	while (in-- > function->all.items && !in->flow)
		if (in->effects.written >> number & 1)
			return in;
	return NULL;
}

/* An address may have been formed earlier, as before a loop. Returns 0 unless there is just one. */
static u64 address_in(const struct code *function, const struct instruction *user, u32 number)
{
	const struct instruction *writer = writer_in_block(function, user, number);
	u64 address = 0;

	if (writer)
		return writer->reference;
	vec__for_each(in, &function->all) {
		if (!in->reference || !(in->effects.written >> number & 1))
			continue;
		if (address && address != in->reference)
			return 0;
		address = in->reference;
	}
	return address;
}

/* The number of entries that a bounds check just before the block allows, or 0. */
static u64 count_entries(const struct code *function, const struct instruction *load)
{
	const struct instruction *in = load;
	const char *index = strchr(load->operands, '[');
	u32 number = index ? register_at(&(struct instruction){ .operands = index }, 1) : 63;

	while (in > function->all.items && !in->flow)
		in--;
	if (in == function->all.items || !streq(in->mnemonic, "b.hi") ||
	    !streq(in[-1].mnemonic, "cmp") || register_at(in - 1, 0) != number ||
	    writer_in_block(function, load, number) || strstr(in[-1].operands, "lsl"))
		return 0;

	const char *limit = strchr(in[-1].operands, '#');

	return limit ? strtoull(limit + 1, NULL, 0) + 1 : 0;
}

static bool find_table(const struct code *function, const struct instruction *jump,
		       struct table *table)
{
	const struct instruction *add = writer_in_block(function, jump, register_at(jump, 0));
	const struct instruction *load =
		add && streq(add->mnemonic, "add") ?
			writer_in_block(function, add, register_at(add, 2)) :
			NULL;

	if (!load || !starts_with(load->mnemonic, "ldr") || load->effects.base == NO_REGISTER)
		return false;
	*table = (struct table){
		address_in(function, load, load->effects.base),
		address_in(function, add, register_at(add, 1)),
		count_entries(function, load),
		.entry_size = ends_with(load->mnemonic, "b") ? 1 :
			      ends_with(load->mnemonic, "h") ? 2 :
							       4,
		.shift = ends_with(add->operands, "#2") ? 2 : 0,
		.is_signed = strstr(add->operands, "sxt") || starts_with(load->mnemonic, "ldrs"),
	};
	return table->address && table->label;
}

static s64 read_entry(const struct table *table, struct cursor *at)
{
	if (table->entry_size == 1)
		return table->is_signed ? (int8_t)cursor__u8(at) : cursor__u8(at);
	if (table->entry_size == 2)
		return table->is_signed ? (int16_t)cursor__u16(at) : cursor__u16(at);
	return (s32)cursor__u32(at);
}

/* Without a count, the table ends where other data begins, or an entry leads out of the function.
 */
void arm64_tables__read(const struct probe_target *target, const struct code *function,
			const struct instruction *jump, u64_vec *targets)
{
	size_t before = targets->len;
	struct table table;

	if (!find_table(function, jump, &table))
		return;

	u64 end = table.address + min(table.count ?: MAX_ENTRIES, MAX_ENTRIES) * table.entry_size;

	vec__for_each(in, &function->all)
		if (!table.count && in->reference > table.address)
			end = min(end, in->reference);
	for (u64 at = table.address; at < end; at += table.entry_size) {
		struct cursor entry = elf_file__read(target->binary, at, table.entry_size);
		u64 address = table.label + ((u64)read_entry(&table, &entry) << table.shift);

		if (entry.overrun || !code__at(function, address)) {
			targets->len = table.count ? before : targets->len;
			return;
		}
		vec__push(targets, address);
	}
}
