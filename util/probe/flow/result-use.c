// SPDX-License-Identifier: GPL-2.0-or-later
#include "probe/flow/result-use.h"

#include "probe/target/target-code.h"

#define LONGEST_RESULT_SEARCH 256 /* instructions */

/* Whether some path from @address reads the result's register before anything changes it. */
static bool reads_result(const struct code *code, u64 address, u64 result, u64_vec *visited)
{
	for (const struct instruction *next; (next = code__at(code, address));) {
		if (visited->len == LONGEST_RESULT_SEARCH || vec__contains(visited, address))
			break;
		vec__push(visited, address);
		if (next->effects.read & result ||
		    (next->flow == FLOW_BRANCH &&
		     reads_result(code, next->target, result, visited)))
			return true;
		if (next->effects.written & result || next->flow == FLOW_CALL ||
		    next->flow > FLOW_JUMP)
			break;
		address = next->flow == FLOW_JUMP ? next->target : address + next->size;
	}
	return false;
}

/* Whether the instruction only computes a value that a function could return. */
static bool only_computes(const struct instruction *instruction)
{
	static const char *const starts[] = { "mov", "lea", "xor",  "add", "sub", "and",
					      "or",  "set", "cmov", "cs",  "ldr" };
	bool is_stack_address = !strstr(instruction->mnemonic, "mov") &&
				!strstr(instruction->mnemonic, "ldr") &&
				strstr(instruction->operands, "sp");

	for (size_t i = 0; i < ARRAY_SIZE(starts); i++)
		if (starts_with(instruction->mnemonic, starts[i]))
			return !is_stack_address;
	return false;
}

/* A value that is written to the return register and not read before the return is the result. */
static bool leaves_result(struct target_code *functions, u64 address, u64 result)
{
	AUTO_CODE struct code code = {};
	bool is_pending = false;

	target_code__decode_at(functions, address, &code);
	vec__for_each(instruction, &code.all) {
		if (instruction->flow == FLOW_RETURN && is_pending)
			return true;
		if (instruction->flow || instruction->effects.read & result ||
		    instruction->effects.written & result)
			is_pending =
				instruction->effects.written & result && only_computes(instruction);
	}
	return false;
}

enum result_use result_use__find(struct probe_target *target, u64 address, u32 number)
{
	u64 result = 1ULL << number;
	GUARD(target_code__free) struct target_code functions = { .target = target };
	enum result_use use = RESULT_NO_CALLS;

	if (leaves_result(&functions, address, result))
		return RESULT_IN_USE;
	if (!target->binary || !target->arch || target->kind == BINARY_MODULE)
		return use;
	vec__for_each(caller, &target->symbols) {
		AUTO_CODE struct code code = {};

		if (caller->is_code &&
		    code__may_call(target->arch,
				   elf_file__read(target->binary, caller->address, caller->size),
				   caller->address, address))
			target_code__decode_at(&functions, caller->address, &code);
		vec__for_each(call, &code.all) {
			AUTO_VEC u64_vec visited = {};

			if (call->flow != FLOW_CALL || call->target != address)
				continue;
			if (reads_result(&code, call->address + call->size, result, &visited))
				return RESULT_IN_USE;
			use = RESULT_NOT_READ;
		}
	}
	return use;
}
