// SPDX-License-Identifier: GPL-2.0-or-later
#include "bpf/epilogue.h"

#include <bpf/libbpf.h>

#include "bpf/prologue.h"

/* No instruction moves, so libbpf's relocations hold. It appends the called functions later. */
struct error *epilogue__add(struct bpf_program *program)
{
	size_t count = bpf_program__insn_cnt(program);
	AUTO_VEC instruction_vec code = {};

	for (size_t i = 0; i < count; i++) {
		struct bpf_insn *copy = vec__push(&code, bpf_program__insns(program)[i]);
		size_t distance = count - i - 1;

		if (copy->code != (BPF_JMP | BPF_EXIT))
			continue;
		if (distance > INT16_MAX)
			return error__new(
				"the program is too long: a jump spans at most %d instructions",
				INT16_MAX);
		*copy = (struct bpf_insn){ .code = BPF_JMP | BPF_JA, .off = (__s16)distance };
	}
	vec__push(&code, { .code = BPF_JMP32 | BPF_JEQ, .dst_reg = BPF_REG_0, .off = 1 });
	vec__push(&code, { .code = BPF_ALU64 | BPF_MOV, .dst_reg = BPF_REG_0, .imm = 1 });
	vec__push(&code, { .code = BPF_JMP | BPF_EXIT });
	if (bpf_program__set_insns(program, code.items, code.len))
		return error__system("cannot extend the program");
	return NULL;
}
