// SPDX-License-Identifier: GPL-2.0-or-later
#include "arch/effects.h"

#include "arch/arm64.h"
#include "arch/operand.h"
#include "base/text.h"

#define X86_REX_B 0x41
#define X86_NOP 0x90

static u8 dwarf_number(struct effects_reader *reader, unsigned int id)
{
	if (!id || id >= ARRAY_SIZE(reader->numbers))
		return NO_REGISTER;
	if (!reader->numbers[id]) {
		AUTO_ARENA struct arena arena = {};
		const char *name =
			arena__printf(&arena, "%s%s", arch__is_x86(reader->arch) ? "%" : "",
				      reader->lib->cs_reg_name(reader->handle, id) ?: "");
		struct place place;
		bool is_known = operand__parse(reader->arch, name, &arena, &place) &&
				place.base == BASE_REGISTER;

		reader->numbers[id] = 1 + (is_known ? place.number : NO_REGISTER);
	}
	return reader->numbers[id] - 1;
}

static u64 register_mask(struct effects_reader *reader, const u16 *ids, u8 count)
{
	u64 mask = 0;

	for (u8 i = 0; i < count; i++) {
		u8 number = dwarf_number(reader, ids[i]);

		mask |= number < 64 ? 1ULL << number : 0;
	}
	return mask;
}

static bool starts_with_any(const char *text, const char *const *prefixes)
{
	while (*prefixes && !starts_with(text, *prefixes))
		prefixes++;
	return *prefixes;
}

/* capstone's own record of this is wrong for many vector instructions. */
static bool x86_writes_last_operand(const cs_insn *in)
{
	static const char *const readers[] = { "cmpb", "cmpw", "cmpl", "cmpq",	   "test", "btl",
					       "btq",  "btw",  "push", "prefetch", "nop",  "div",
					       "idiv", "mul",  "imul", "fld",	   "fild", "fadd",
					       "fsub", "fmul", "fdiv", NULL };

	return !starts_with_any(in->mnemonic, readers);
}

/* Moves, shuffles and logic serve single values too, and are left out. */
static bool x86_is_packed(const cs_insn *in)
{
	static const char *const integers[] = { "padd", "psub", "pmul", "pmadd", "pmin",
						"pmax", "psll", "psr",	"pcmp",	 NULL };
	static const char *const floats[] = { "addp", "subp", "mulp",  "divp",
					      "minp", "maxp", "sqrtp", NULL };
	const char *name = in->mnemonic + (*in->mnemonic == 'v');

	return starts_with_any(name, integers) || starts_with_any(name, floats) ||
	       (starts_with(name, "fm") && strchr(name, 'p'));
}

/*
 * arch_uprobe_analyze_insn() refuses some prefixes and opcodes, but only when the file is mapped,
 * and with no error. It takes a VEX or EVEX opcode for the plain one of that number, and so may
 * emulate a vector instruction as a jump. Recent kernels turn a five-byte nop into a call, which
 * overwrites the red zone.
 */
static bool x86_unsafe_for_uprobe(const cs_insn *in, enum flow flow, bool is_64_bit)
{
	static const u8 bad_prefixes[] = { 0x26, 0x2e, 0x36, 0x3e, 0xf0 };
	static const u8 other_prefixes[] = { 0x64, 0x65, 0x66, 0x67, 0xf2, 0xf3 };
	static const u8 bad_opcodes[] = { 0x17, 0x62, 0x6c, 0x6d, 0x6e, 0x6f, 0x8e, 0xc4,
					  0xc5, 0xcd, 0xce, 0xcf, 0xe4, 0xe5, 0xe6, 0xe7,
					  0xec, 0xed, 0xee, 0xef, 0xf1, 0xfa, 0xfb };

	if (flow == FLOW_TRAP || (in->id == X86_INS_NOP && in->size == 5))
		return true;
	for (const u8 *byte = in->bytes; byte < in->bytes + in->size; byte++) {
		bool is_rex = is_64_bit && (*byte & 0xf0) == 0x40;

		if (memchr(bad_prefixes, *byte, sizeof(bad_prefixes)) || (*byte == 0x66 && flow) ||
		    (is_rex && (*byte & X86_REX_B) == X86_REX_B && byte[1] == X86_NOP))
			return true;
		if (!is_rex && !memchr(other_prefixes, *byte, sizeof(other_prefixes)))
			return memchr(bad_opcodes, *byte, sizeof(bad_opcodes));
	}
	return true;
}

/* In the AT&T syntax the destination comes last. */
static void read_x86(struct effects_reader *reader, const cs_insn *in, enum flow flow,
		     struct effects *effects)
{
	const cs_x86 *detail = &in->detail->x86;
	const cs_x86_op *ops = detail->operands,
			*last = ops + detail->op_count - !!detail->op_count;
	const struct arch *arch = reader->arch;

	effects->is_padding = in->id == X86_INS_NOP;
	effects->is_packed = x86_is_packed(in);
	effects->unsafe_for_uprobe = x86_unsafe_for_uprobe(in, flow, arch->word_size == 8);
	for (const cs_x86_op *op = ops; op < ops + detail->op_count && !effects->is_padding; op++) {
		if (op->type != X86_OP_MEM || in->id == X86_INS_LEA)
			continue;
		effects->has_memory_operand = true;
		effects->base = dwarf_number(reader, op->mem.base);
		effects->scale = op->mem.index ? op->mem.scale : 0;
		effects->offset = op->mem.disp;
		effects->stores |= !flow && (op == last || in->id == X86_INS_XCHG) &&
				   x86_writes_last_operand(in);
	}
	if (effects->is_padding || (in->id == X86_INS_XOR && ops->type == X86_OP_REG &&
				    last->type == X86_OP_REG && ops->reg == last->reg))
		effects->read = 0;
	/* It may keep the old value, which capstone 5 overlooks. */
	if (starts_with(in->mnemonic, "cmov"))
		effects->read |= effects->written;
	effects->switches_stack =
		(in->id == X86_INS_MOV || in->id == X86_INS_XCHG) &&
		effects->written >> arch->stack_pointer & 1 &&
		(ops->type != X86_OP_REG || dwarf_number(reader, ops->reg) != arch->frame_pointer);
}

/* How many of the first operands an instruction writes. */
static int arm64_results(const cs_insn *in, enum flow flow)
{
	static const char *const with_status[] = { "stx", "stlx", NULL };
	static const char *const none[] = { "st", "cmp", "cmn", "tst", "ccm", NULL };
	static const char *const pairs[] = { "ldp", "ldnp", "ldxp", "ldaxp", NULL };

	if (starts_with_any(in->mnemonic, with_status))
		return 1;
	if (flow || starts_with_any(in->mnemonic, none))
		return 0;
	return starts_with_any(in->mnemonic, pairs) ? 2 : 1;
}

static u64 bit_of(struct effects_reader *reader, unsigned int id)
{
	return register_mask(reader, &(u16){ id }, 1);
}

/* capstone's own record has adds write nothing, and most loads and shifts read their result. */
static void read_arm64_registers(struct effects_reader *reader, const cs_insn *in, enum flow flow,
				 struct effects *effects)
{
	static const char *const partial[] = { "movk", "bfi", "bfxil", "bfm", "bfc",
					       "pac",  "aut", "xpac",  NULL };
	const cs_arm64 *detail = &in->detail->arm64;
	bool writes_back = strchr(in->op_str, '!') || strstr(in->op_str, "], ");
	int results = arm64_results(in, flow);

	effects->written = 0;
	effects->read = flow == FLOW_RETURN ? 1ULL << reader->arch->return_address : 0;
	for (int i = 0; i < detail->op_count; i++) {
		const cs_arm64_op *op = &detail->operands[i];

		if (op->type == ARM64_OP_MEM) {
			effects->read |=
				bit_of(reader, op->mem.base) | bit_of(reader, op->mem.index);
			effects->written |= writes_back ? bit_of(reader, op->mem.base) : 0;
		} else if (op->type == ARM64_OP_REG) {
			if (i < results)
				effects->written |= bit_of(reader, op->reg);
			if (i >= results || starts_with_any(in->mnemonic, partial))
				effects->read |= bit_of(reader, op->reg);
		}
	}
}

/* An alias such as mov has no number of its own in capstone 6, so mnemonics are compared. */
static void read_arm64(struct effects_reader *reader, const cs_insn *in, enum flow flow,
		       struct effects *effects)
{
	const cs_arm64 *detail = &in->detail->arm64;
	const cs_arm64_op *ops = detail->operands;

	effects->is_padding = streq(in->mnemonic, "nop");
	effects->stores = starts_with(in->mnemonic, "st");
	read_arm64_registers(reader, in, flow, effects);
	for (const cs_arm64_op *op = ops; op < ops + detail->op_count; op++) {
		effects->is_packed |=
			op->vas && !streq(in->mnemonic, "mov") && !streq(in->mnemonic, "movi");
		if (op->type != ARM64_OP_MEM)
			continue;
		effects->has_memory_operand = true;
		effects->base = dwarf_number(reader, op->mem.base);
		/* capstone 6 gives a post-index as the offset. */
		effects->offset = strstr(in->op_str, "], ") ? 0 : op->mem.disp;
	}
	effects->switches_stack = streq(in->mnemonic, "mov") && ops->reg == ARM64_REG_SP &&
				  ops[1].reg != ARM64_REG_X29;
}

/* A callee may change every register but these. */
static u64 preserved_registers(const struct arch *arch)
{
	if (!arch__is_x86(arch))
		return ARM64_PRESERVED;
	return arch->word_size == 8 ? 0xf0c8 /* bx, bp, sp, r12 to r15 */ : 0xf8 /* bx to di */;
}

struct effects effects__read(struct effects_reader *reader, const cs_insn *in, enum flow flow)
{
	struct effects effects = { .base = NO_REGISTER };
	u8 read_count = 0, written_count = 0;
	cs_regs read, written;

	reader->lib->cs_regs_access(reader->handle, in, read, &read_count, written, &written_count);
	effects.written = register_mask(reader, written, written_count);
	effects.read = register_mask(reader, read, read_count);
	if (arch__is_x86(reader->arch))
		read_x86(reader, in, flow, &effects);
	else
		read_arm64(reader, in, flow, &effects);
	if (flow == FLOW_CALL)
		effects.written = ~preserved_registers(reader->arch);
	return effects;
}
