// SPDX-License-Identifier: GPL-2.0-or-later
#include "arch/code.h"

#include "arch/arm64.h"
#include "arch/decode.h"
#include "io/log.h"

#define X86_CALL 0xe8
#define ARM64_CALL 0x94000000
#define ARM64_CALL_OFFSET 0x03ffffff

struct error *code__check_decoder(void)
{
	return error__prefix(decoder__check(), "cannot decode instructions");
}

void code__decode(struct code *code, const struct arch *arch, struct cursor bytes, u64 address)
{
	static bool has_warned;
	struct decoder decoder = { arch, &code->arena, code->skips_effects, code->intel_syntax };
	size_t first = code->all.len;
	bool has_run = arch && decoder__run(&decoder, bytes, address, &code->all);

	if (has_run && !arch__is_x86(arch))
		arm64__complete(code->all.items + first, code->all.len - first, bytes);
	code->damaged |= !has_run;
	for (size_t i = first; i < code->all.len; i++)
		code->damaged |=
			code->all.items[i].flow == FLOW_UNKNOWN && code->all.items[i].size == 1;
	if (arch && !has_run && !__atomic_exchange_n(&has_warned, true, __ATOMIC_RELAXED))
		log__warn_error(code__check_decoder());
}

static int compare_address(const void *key, const void *instruction)
{
	return compare(*(const u64 *)key, ((const struct instruction *)instruction)->address);
}

const struct instruction *code__at(const struct code *code, u64 address)
{
	return code->all.len ? bsearch(&address, code->all.items, code->all.len,
				       sizeof(struct instruction), compare_address) :
			       NULL;
}

static int compare_instructions(const void *a, const void *b)
{
	return compare_address(&((const struct instruction *)a)->address, b);
}

void code__sort(struct code *code)
{
	vec__sort(&code->all, compare_instructions);
}

bool code__may_call(const struct arch *arch, struct cursor bytes, u64 address, u64 target)
{
	bool is_x86 = arch__is_x86(arch);

	for (u64 end = address + bytes.left; bytes.left >= 4;) {
		u64 at = end - bytes.left;

		if (!is_x86 &&
		    cursor__u32(&bytes) == (ARM64_CALL | ((target - at) >> 2 & ARM64_CALL_OFFSET)))
			return true;
		if (is_x86 && cursor__u8(&bytes) == X86_CALL) {
			struct cursor operand = bytes;

			if (cursor__u32(&operand) == (u32)(target - at - 5))
				return true;
		}
	}
	return false;
}

void code__free(struct code *code)
{
	vec__free(&code->all);
	arena__free(&code->arena);
}
