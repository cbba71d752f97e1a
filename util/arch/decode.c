// SPDX-License-Identifier: GPL-2.0-or-later
#include "arch/decode.h"

#include "arch/effects.h"
#include "arch/length.h"
#include "base/buf.h"
#include "base/text.h"

static bool in_group(const cs_insn *in, u8 group)
{
	return memchr(in->detail->groups, group, in->detail->groups_count);
}

static void classify_x86(const cs_insn *in, struct instruction *out)
{
	const cs_x86 *detail = &in->detail->x86;

	if (in_group(in, CS_GRP_RET))
		out->flow = FLOW_RETURN;
	else if (in_group(in, CS_GRP_CALL))
		out->flow = FLOW_CALL;
	else if (in_group(in, CS_GRP_JUMP))
		out->flow = in->id == X86_INS_JMP ? FLOW_JUMP : FLOW_BRANCH;
	else if (in->id == X86_INS_INT3 || in->id == X86_INS_HLT || in->id == X86_INS_UD2)
		out->flow = FLOW_TRAP;
	for (const cs_x86_op *op = detail->operands; op < detail->operands + detail->op_count;
	     op++) {
		if (op->type == X86_OP_IMM && out->flow && out->flow != FLOW_RETURN)
			out->target = op->imm;
		else if (op->type == X86_OP_IMM && in->id == X86_INS_MOV && !out->reference)
			out->reference = op->imm;
		else if (op->type == X86_OP_MEM && op->mem.base == X86_REG_RIP)
			out->reference = in->address + in->size + op->mem.disp;
	}
}

/* An address takes two instructions, so @pages remembers what each adrp left in its register. */
static void classify_arm64(const cs_insn *in, struct instruction *out, u64 *pages)
{
	const cs_arm64 *detail = &in->detail->arm64;
	const cs_arm64_op *ops = detail->operands,
			  *last = ops + detail->op_count - !!detail->op_count;
	bool always = streq(in->mnemonic, "b") || streq(in->mnemonic, "br") ||
		      streq(in->mnemonic, "b.al");

	if (in->id == ARM64_INS_RET)
		out->flow = FLOW_RETURN;
	else if (in->id == ARM64_INS_BL || in->id == ARM64_INS_BLR)
		out->flow = FLOW_CALL;
	else if (in_group(in, CS_GRP_JUMP))
		out->flow = always ? FLOW_JUMP : FLOW_BRANCH;
	else if (in->id == ARM64_INS_BRK)
		out->flow = FLOW_TRAP;
	if (!detail->op_count || last->type != ARM64_OP_IMM || out->flow == FLOW_TRAP)
		return;
	if (out->flow)
		out->target = last->imm;
	else if (in->id == ARM64_INS_ADR)
		out->reference = last->imm;
	else if (in->id == ARM64_INS_ADRP)
		pages[ops[0].reg] = last->imm;
	else if (streq(in->mnemonic, "add") && detail->op_count == 3 && pages[ops[1].reg])
		out->reference = pages[ops[1].reg] + last->imm;
}

/* Its size is worked out all the same, so that the next instruction is read from its start. */
static struct instruction undecoded_instruction(const struct decoder *decoder, struct cursor bytes,
						u64 address, bool is_x86)
{
	size_t size = min(is_x86 ? x86__extended_length(bytes) ?: 1 : 4, bytes.left);
	AUTO_BUF struct buf text = {};

	for (size_t i = 0; i < size; i++)
		buf__printf(&text, "%s0x%02x", i ? ", " : "", cursor__u8(&bytes));
	return (struct instruction){
		address,
		.mnemonic = ".byte",
		arena__copy(decoder->arena, text.data, text.len),
		size,
		FLOW_UNKNOWN,
		.effects = { .written = UINT64_MAX, .unsafe_for_uprobe = true }
	};
}

/* The numbers of instructions and the layout of their details change with each version. */
static struct error *load(struct capstone *lib)
{
	int major, minor;

	TRY(capstone__load(lib));
	lib->cs_version(&major, &minor);
	if (major == CS_API_MAJOR && minor == CS_API_MINOR)
		return NULL;
	return error__new("capstone is of version %d.%d, and this kperf was built for %d.%d", major,
			  minor, CS_API_MAJOR, CS_API_MINOR);
}

struct error *decoder__check(void)
{
	struct capstone lib;

	return load(&lib);
}

bool decoder__run(const struct decoder *decoder, struct cursor bytes, u64 address,
		  decoded_vec *decoded)
{
	const struct arch *arch = decoder->arch;
	bool is_x86 = arch__is_x86(arch);
	u64 pages[ARM64_REG_ENDING] = {};
	struct capstone lib;
	csh handle;

	if (failed(load(&lib)) ||
	    lib.cs_open(is_x86 ? CS_ARCH_X86 : CS_ARCH_ARM64,
			is_x86 ? (arch->word_size == 4 ? CS_MODE_32 : CS_MODE_64) : CS_MODE_ARM,
			&handle))
		return false;
	lib.cs_option(handle, CS_OPT_DETAIL, CS_OPT_ON);
	if (is_x86 && !decoder->intel_syntax)
		lib.cs_option(handle, CS_OPT_SYNTAX, CS_OPT_SYNTAX_ATT);

	cs_insn *in = lib.cs_malloc(handle);
	struct effects_reader effects = { &lib, handle, .arch = arch };

	while (bytes.left) {
		struct instruction out;
		struct cursor ahead = bytes;
		u64 next = address;

		if (lib.cs_disasm_iter(handle, &ahead.next, &ahead.left, &next, in)) {
			out = (struct instruction){
				address, .mnemonic = arena__strdup(decoder->arena, in->mnemonic),
				arena__strdup(decoder->arena, in->op_str), in->size, FLOW_NEXT
			};
			if (is_x86)
				classify_x86(in, &out);
			else
				classify_arm64(in, &out, pages);
			if (!decoder->skips_effects)
				out.effects = effects__read(&effects, in, out.flow);
		} else {
			out = undecoded_instruction(decoder, bytes, address, is_x86);
		}
		cursor__bytes(&bytes, out.size);
		address += out.size;
		vec__push(decoded, out);
	}
	lib.cs_free(in, 1);
	lib.cs_close(&handle);
	return true;
}
