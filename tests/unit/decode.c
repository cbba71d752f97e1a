// SPDX-License-Identifier: GPL-2.0-or-later
/* Instructions that capstone's versions describe differently. */
#include "unit.h"

#include <elf.h>

#include "arch/code.h"

static const struct instruction *decode(struct code *code, int machine, const char *bytes)
{
	code__decode(code, arch__of_machine(machine), cursor__of(bytes, 4), 0x1000);
	assert_false(code->damaged);
	return vec__last(&code->all);
}

TEST(a_conditional_move_reads_its_destination)
{
	AUTO_CODE struct code code = {};
	/* cmove %r13, %rbp */
	const struct instruction *in = decode(&code, EM_X86_64, "\x49\x0f\x44\xed");

	assert_int_equal(in->effects.read, 1 << 13 | 1 << 6);
	assert_int_equal(in->effects.written, 1 << 6);
}

TEST(only_an_arm64_branch_without_a_condition_always_jumps)
{
	AUTO_CODE struct code code = {};

	assert_int_equal(decode(&code, EM_AARCH64, "\x02\x00\x00\x14")->flow, FLOW_JUMP);
	assert_int_equal(decode(&code, EM_AARCH64, "\x00\x02\x1f\xd6")->flow, FLOW_JUMP);
	assert_int_equal(decode(&code, EM_AARCH64, "\x41\x00\x00\x54")->flow, FLOW_BRANCH);
	assert_int_equal(vec__last(&code.all)->target, 0x1008);
}

TEST(arm64_aliases_and_a_post_index_keep_their_meaning)
{
	AUTO_CODE struct code code = {};

	/* mov sp, x1; mov sp, x29; ldp x29, x30, [sp], #16 */
	assert_true(decode(&code, EM_AARCH64, "\x3f\x00\x00\x91")->effects.switches_stack);
	assert_false(decode(&code, EM_AARCH64, "\xbf\x03\x00\x91")->effects.switches_stack);
	assert_int_equal(decode(&code, EM_AARCH64, "\xfd\x7b\xc1\xa8")->effects.offset, 0);
	assert_int_equal(vec__last(&code.all)->effects.written, 7ULL << 29);
}

RUN_TESTS(T(a_conditional_move_reads_its_destination),
	  T(only_an_arm64_branch_without_a_condition_always_jumps),
	  T(arm64_aliases_and_a_post_index_keep_their_meaning))
