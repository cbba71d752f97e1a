// SPDX-License-Identifier: GPL-2.0-or-later
/*
 * BPF programs, written as instructions so that no compiler is needed. A program runs for all the
 * users of its event, so these go on a uprobe that is ours alone.
 */

#include "bpf/assembler.h"
#include "bpf/load.h"
#include "selftest/check.h"
#include "selftest/probes.h"

#define BPF_NEEDS (REQUIRES_UPROBES | REQUIRES_KERNEL_EVENTS | REQUIRES_BPF | REQUIRES_REGISTERS)
#define BPF_REMEDY \
	"If the uprobe check fails too, start there. Else raise ulimit -l, or net.core.bpf_jit_limit."

/* The program gets the registers of the probed function in R1. */
static struct bpf_insn load_argument(u8 to)
{
	const struct arch *arch = arch__native();

	return (struct bpf_insn){ BPF_LDX | BPF_MEM | BPF_DW, to, BPF_REG_1,
				  .off = arch->registers[arch->arguments[0]].offset };
}

static struct error *run_program(struct measurement *measurement, const struct bpf_insn *code,
				 size_t length)
{
	const instruction_vec program = { .items = (struct bpf_insn *)code, .len = length };
	AUTO_VEC int_vec fds = {}; /* the measurement closes it */

	TRY(bpf__load_program("kperf_test", BPF_PROG_TYPE_KPROBE, 0, &program, &fds,
			      &measurement->bpf_program));
	return probes__sample_calls(measurement, false);
}

/* It keeps the calls with an odd argument. */
static struct error *check_filter(struct measurement *measurement)
{
	const struct bpf_insn code[] = {
		load_argument(BPF_REG_0),
		{ BPF_ALU64 | BPF_AND, BPF_REG_0, .imm = 1 },
		{ .code = BPF_JMP | BPF_EXIT },
	};

	TRY(run_program(measurement, code, ARRAY_SIZE(code)));
	return measurement__expect_values(measurement, WORKLOAD_REPEATS / 2, 1, 2);
}

/* It adds up the arguments in the one value of an array. */
static struct error *check_map(struct measurement *measurement)
{
	GUARD(bpf__close_all) int_vec fds = {};
	int map;

	TRY(bpf__create_map(single_value_map("kperf_test", sizeof(u64)), &fds, &map));

	const struct bpf_insn code[] = {
		load_argument(BPF_REG_2),
		{ LOAD_64_BIT_CONSTANT, BPF_REG_3, BPF_PSEUDO_MAP_VALUE, .imm = map },
		{},
		{ BPF_STX | BPF_ATOMIC | BPF_DW, BPF_REG_3, BPF_REG_2, .imm = BPF_ADD },
		{ BPF_ALU64 | BPF_MOV, BPF_REG_0, .imm = 0 },
		{ .code = BPF_JMP | BPF_EXIT },
	};
	u64 sum = 0, wanted = WORKLOAD_REPEATS * (WORKLOAD_REPEATS + 1) / 2;

	TRY(run_program(measurement, code, ARRAY_SIZE(code)));
	if (!bpf__get_element(map, &(u32){ 0 }, &sum))
		return error__system("cannot read the BPF map");
	return measurement__expect(measurement, "in the map", sum, wanted, wanted);
}

const struct selftest bpf_checks[] = {
	{ "BPF filters", check_filter, BPF_NEEDS, BPF_REMEDY },
	{ "BPF maps", check_map, BPF_NEEDS, BPF_REMEDY },
	{},
};
